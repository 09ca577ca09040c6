// The table of runs. A choice names runs by id, since a new run may move every row between a click and its arrival.
export default ({ data, parentElement, setStateValue }) => {
  const table = parentElement.querySelector(".runs");
  const rows = () => [...table.querySelectorAll("tr[data-run]")];

  const paint = () => {
    const { opened, ticked } = table.choice;
    for (const row of rows()) {
      const box = row.querySelector("input");
      box.checked = ticked.includes(row.dataset.run);
      box.disabled = ticked.length > 1 && !box.checked;
      row.ariaCurrent = row.dataset.run === opened ? "true" : null;
    }
  };
  // Tab stops at one row only, or the open run's buttons would lie behind the whole list. The arrows reach the others.
  const stopAt = (stop) => {
    for (const row of rows()) for (const control of row.querySelectorAll("input, button")) control.tabIndex = row === stop ? 0 : -1;
  };

  if (table.drawn !== data.html) {
    const focused = table.contains(document.activeElement) ? document.activeElement : null;
    const focusedRun = focused?.closest("tr")?.dataset.run;
    table.innerHTML = table.drawn = data.html;
    stopAt(rows().find((row) => row.dataset.run === (focusedRun ?? data.choice.opened)) ?? rows()[0]);
    rows().find((row) => row.dataset.run === focusedRun)?.querySelector(focused.tagName).focus({ preventScroll: true });
  }
  // A drawing that began before the last click arrived must not take that click back.
  if (!table.isAhead || table.choice.stamp === data.choice.stamp) Object.assign(table, { choice: data.choice, isAhead: false });
  paint();

  table.onkeydown = (event) => {
    const row = event.target.closest("tr[data-run]");
    const next = { ArrowUp: row?.previousElementSibling, ArrowDown: row?.nextElementSibling }[event.key];
    if (!next) return;
    event.preventDefault();
    stopAt(next);
    (next.querySelector(`${event.target.tagName}:enabled`) ?? next.querySelector("button")).focus();
  };

  table.onclick = ({ target }) => {
    const run = target.closest("tr[data-run]")?.dataset.run;
    const isTick = target.matches("input");
    if (!run || (!isTick && target.closest(".tick"))) return;
    stopAt(target.closest("tr"));
    let { opened, ticked } = table.choice;
    if (isTick) ticked = target.checked ? [...ticked, run] : ticked.filter((each) => each !== run);
    else [opened, ticked] = [run, ticked.length > 1 ? [] : ticked];
    const choice = { opened: ticked.length > 1 ? "" : opened, ticked, stamp: String(Math.random()) };
    Object.assign(table, { choice, isAhead: true });
    paint();
    setStateValue("choice", choice);
  };
};
