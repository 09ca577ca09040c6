// Keeps the page and the server in step where Streamlit alone would not: in a pause of typing, when the page is
// left, after the app has restarted, when a tab comes back into view, and when Copy or Download is clicked before an
// edit has been drawn.
(() => {
  if (window.schemalabCatchUp) return;

  const keyOf = (element) => [...element.closest('[class*="st-key-"]')?.classList ?? []].find((name) => name.startsWith("st-key-"));
  const marker = () => document.querySelector('[class*="st-key-catch-up-"]');
  const screenName = () => marker() ? keyOf(marker()).split("-").pop() : "";
  const app = () => document.querySelector('[data-testid="stApp"]')?.dataset ?? {};
  const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));
  const until = async (isMet) => {
    for (const end = Date.now() + 30000; !isMet() && end > Date.now();) await pause(15);
  };

  let isEdited = false; // since the page last caught up
  let isAway = false; // from a lost connection until the page has caught up
  let heldClick = null;
  const undelivered = new Map(); // what was typed and may not have reached the server, by field
  const typedInto = new WeakSet();

  // The server ends each page with a hidden button, and gives it a new key when it has been clicked.
  const catchUp = async () => {
    isEdited = false;
    await pause(30); // a field that has just lost the focus reports first
    await until(() => marker()?.querySelector("button:enabled"));
    const before = marker() && keyOf(marker());
    marker()?.querySelector("button").click();
    await until(() => marker() && keyOf(marker()) !== before);
  };

  // Text fields and editors, by a name that outlasts a restart: an editor's key ends in a revision, which does not.
  const editorIn = (frame) => frame.contentDocument?.querySelector(".ace_editor")?.env?.editor;
  const nameOf = (field) => field.tagName === "IFRAME" ? keyOf(field)?.replace(/-\d+$/, "") : keyOf(field);
  const textOf = (field) => field.tagName === "IFRAME" ? editorIn(field)?.getValue() : field.value;
  const FIELDS = 'textarea, [data-testid="stTextInput"] input, iframe[title*="streamlit_ace"]';
  const allFields = () => [...document.querySelectorAll(FIELDS)].filter((field) => !field.closest(".st-key-in-step"));

  const report = (field) => field.dispatchEvent(new FocusEvent("focusout", { bubbles: true }));
  const retype = async (name, text) => {
    const find = () => allFields().find((field) => nameOf(field) === name);
    await until(() => !find() || textOf(find()) !== undefined);
    const field = find();
    if (!field || textOf(field) === text) return;
    if (field.tagName === "IFRAME") {
      editorIn(field).setValue(text, 1);
      return pause(250); // it reports 200 ms later
    }
    Object.getOwnPropertyDescriptor(field.constructor.prototype, "value").set.call(field, text);
    field.dispatchEvent(new Event("input", { bubbles: true }));
    await pause(30);
    report(field);
  };

  const typed = (field) => {
    isEdited = true;
    typedInto.add(field);
    if (field.matches(FIELDS)) undelivered.set(nameOf(field), textOf(field));
  };
  const left = (field) => { if (!isAway && field.matches?.(FIELDS)) undelivered.delete(nameOf(field)); };
  window.schemalabCatchUp = { typed, left }; // for the editors, whose events stay in their frames
  document.addEventListener("input", (event) => typed(event.target), true);
  document.addEventListener("focusout", (event) => left(event.target), true);

  // Streamlit reports a text area only when it loses the focus, so the page would not follow what is typed into it.
  let typingPause;
  document.addEventListener("input", ({ target }) => {
    if (!target.matches(':is([data-testid="stMain"], [data-testid="stDialog"]) textarea')) return;
    clearTimeout(typingPause);
    typingPause = setTimeout(() => { if (!isAway && document.activeElement === target) report(target); }, 700);
  });
  document.addEventListener("keydown", ({ key, target }) => {
    if (key === "Escape" && target.matches('[data-testid="stDialog"] textarea')) report(target); // before it is gone
  }, true);

  // leaving.py takes what a reload would lose. The browser sends 64 kB at most, so the shortest texts go first.
  const valueOf = (field) => field.type !== "number" ? textOf(field) : field.value ? field.valueAsNumber : null;
  window.addEventListener("pagehide", () => {
    const updates_drawn = Number(document.querySelector(".st-key-in-step input")?.value ?? 0);
    [...allFields(), ...document.querySelectorAll('[data-testid="stNumberInput"] input')]
      .filter((field) => typedInto.has(field) && field.type !== "password" && keyOf(field))
      .map((field) => ({ screen: screenName(), field: keyOf(field).slice("st-key-".length), value: valueOf(field), updates_drawn }))
      .map((typed) => JSON.stringify(typed))
      .sort((one, other) => one.length - other.length)
      .forEach((typed) => navigator.sendBeacon("last-typed", typed));
  });

  // A restarted app knows none of this page's widgets until it has drawn them, and would drop the first edit or click.
  const resume = async () => {
    isAway = true;
    document.body.classList.add("catching-up"); // the style sheet holds off choices, which cannot be made again
    const before = screenName();
    const onScreen = allFields().map((field) => [nameOf(field), textOf(field)]);
    do {
      while (app().testConnectionState !== "CONNECTED") await pause(50);
      await catchUp();
      await catchUp(); // the first ends as a new app's page arrives, before its texts are in their fields
    } while (app().testConnectionState !== "CONNECTED");
    const isForgotten = screenName() !== before && screenName().startsWith("new"); // as by a shared app's restart
    const texts = new Map([...isForgotten ? onScreen : [], ...undelivered]);
    for (const [name, text] of texts) if (text !== undefined) await retype(name, text);
    if (texts.size) await catchUp();
    undelivered.clear();
    isAway = false;
    document.body.classList.remove("catching-up");
    heldClick?.click();
    heldClick = null;
  };
  document.addEventListener("keydown", (event) => { // what the style sheet keeps from the mouse, a key must not do
    if (!isAway || ["Tab", "Escape", "F5"].includes(event.key) || event.ctrlKey || event.metaKey) return;
    if (getComputedStyle(event.target).pointerEvents !== "none") return;
    event.preventDefault();
    event.stopImmediatePropagation();
  }, true);
  new MutationObserver(() => {
    if (!isAway && app().testConnectionState !== "CONNECTED") resume();
  }).observe(document.querySelector('[data-testid="stApp"]'), { attributeFilter: ["data-test-connection-state"] });

  const TAKES_A_COPY = '.sl .copy, [data-testid="stDownloadButton"] button';
  const isInDialog = () => document.querySelector('[data-testid="stDialog"]'); // which a rerun would close
  document.addEventListener("click", async (event) => {
    const button = event.target.closest?.("button");
    if (!button || !event.isTrusted) return;
    const isBehind = isEdited || app().testScriptState !== "notRunning";
    const waits = button.matches(TAKES_A_COPY) && isBehind && !isInDialog() && !isAway;
    if (!waits && !(isAway && button.closest('[data-testid="stButton"]'))) return;
    event.stopImmediatePropagation();
    if (!waits) {
      heldClick = button;
      return;
    }
    const holder = button.closest('[data-testid="stElementContainer"]');
    const position = [...holder.querySelectorAll(TAKES_A_COPY)].indexOf(button);
    await catchUp();
    holder.querySelectorAll(TAKES_A_COPY)[position]?.click();
  }, true);

  document.addEventListener("visibilitychange", () => {
    if (!document.hidden && !isAway && !isInDialog()) catchUp();
  });
})();
