// A conversation as one element, however long. Edit reports its entry; the stamp tells one click from the next.
export default ({ data, parentElement, setStateValue }) => {
  const list = parentElement.querySelector(".transcript");
  if (list.drawn !== data.html) {
    list.innerHTML = list.drawn = data.html;
    list.scrollTop = list.scrollHeight;
  }
  list.classList.toggle("locked", data.locked);
  list.querySelector("[aria-current]")?.removeAttribute("aria-current");
  const [turn, part] = data.editing ?? [];
  list.querySelector(`[data-turn="${turn}"][data-part="${part}"]`)?.setAttribute("aria-current", "true");

  list.onclick = ({ target }) => {
    const entry = target.closest("button")?.closest(".entry");
    if (!entry) return;
    setStateValue("edit", { turn: Number(entry.dataset.turn), part: Number(entry.dataset.part), stamp: Math.random() });
  };
};
