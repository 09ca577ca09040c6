// Ctrl/Cmd+Enter sends, the answer is brought into view, Copy copies, and an editor reports its text on losing focus
// and lets Tab out.
// The editors are same-origin frames, whose key presses never reach this document.
(() => {
  if (window.schemalabPage) return;
  window.schemalabPage = true;

  const isShortcut = ({ key, ctrlKey, metaKey, target }) =>
    key === "Enter" && (ctrlKey || metaKey || target.matches('[data-testid="stDialog"] [data-testid="stTextInput"] input'));
  // A request costs money, so a box sends only if it is named here, by the start of its key. The editors send too.
  const SENDING_BOXES = ["system-", "prompt-", "name-", "message-", "code-result-", "case-row-"]
    .map((start) => `[class*="st-key-${start}"]`).join();
  const BOXES = 'textarea, input:not([type="checkbox"], [type="radio"]), [contenteditable], [data-testid="stDataFrame"]';
  const OVERLAYS = '[data-testid="stDialog"], [data-testid="stPopoverBody"]';
  const shortcutButton = ({ target, view }) => {
    const overlay = document.querySelector(OVERLAYS);
    if (overlay) return overlay.querySelector('[class*="st-key-confirm-"] button');
    if (view === window && target.closest(BOXES) && !target.closest(SENDING_BOXES)) return null;
    return document.querySelector('[class*="st-key-primary-"] button:not(:disabled)');
  };
  const sendOnShortcut = (event) => {
    const button = isShortcut(event) && shortcutButton(event);
    if (!button) return;
    if (event.view !== window) {
      event.preventDefault(); // Ace would insert a line
      event.stopPropagation();
    }
    setTimeout(() => button.click());
  };
  document.addEventListener("keydown", sendOnShortcut, true);

  document.addEventListener("click", (event) => {
    const send = event.target.closest?.('[class*="st-key-primary-"]');
    const top = send?.getBoundingClientRect().top;
    if (top > innerHeight * 0.7 || 0 > top) send.scrollIntoView({ block: "center", behavior: "smooth" });
  });

  // What an action reports stands at the top of the page, which may be out of view. The style sheet signals a new report.
  document.addEventListener("animationstart", ({ animationName, target }) => {
    if (animationName === "reported") target.scrollIntoView({ block: "nearest", behavior: "smooth" });
  });

  // A block that is shown folded or clipped has a ticket for its whole text: see copying.py.
  const wholeText = async (ticket) => {
    const answer = await fetch("whole-text", { method: "POST", headers: { "x-schemalab-copy": ticket } }).catch(() => null);
    return answer?.ok ? answer.text() : null;
  };
  const copy = async (text, block) => {
    try {
      await navigator.clipboard.writeText(text);
      return "Copied";
    } catch {
      getSelection().selectAllChildren(block); // a page on plain HTTP, as in a classroom, has no clipboard
      const give = (event) => { event.clipboardData.setData("text/plain", text); event.preventDefault(); };
      document.addEventListener("copy", give);
      const isCopied = document.execCommand("copy");
      document.removeEventListener("copy", give);
      return isCopied ? "Copied" : text === block.textContent ? "Selected" : "Not copied";
    }
  };
  document.addEventListener("click", async (event) => {
    const button = event.target.closest?.(".sl .copy");
    if (!button) return;
    const block = button.nextElementSibling;
    const text = button.dataset.ticket ? await wholeText(button.dataset.ticket) : block.textContent;
    button.textContent = text === null ? "Not copied" : await copy(text, block);
    setTimeout(() => { button.textContent = "Copy"; }, 1500);
  });

  // A new address gets a new Key field. Whoever had just moved into the old one keeps the focus, and what they pasted.
  const KEY_FIELD = '[class*="st-key-key-"] input';
  document.addEventListener("focusin", ({ target }) => {
    if (!target.matches?.(KEY_FIELD) || !target.value) return;
    const earlierKey = target.value;
    const observer = new MutationObserver(() => {
      const field = [...document.querySelectorAll(KEY_FIELD)].find((each) => each !== target);
      if (field || (target.isConnected && document.activeElement !== target)) observer.disconnect();
      if (!field || field.value || ![target, document.body].includes(document.activeElement)) return;
      field.focus();
      document.execCommand("insertText", false, target.value.replace(earlierKey, ""));
    });
    observer.observe(document.body, { childList: true, subtree: true });
  });

  // An editor's own late report repeats ours, and the run that it starts could swallow the click in between.
  const lastReports = new WeakMap();
  window.addEventListener("message", (event) => {
    if (event.data?.type !== "streamlit:setComponentValue" || !event.source) return;
    const last = lastReports.get(event.source);
    if (last?.text === event.data.value && 2000 > event.timeStamp - last.at) event.stopImmediatePropagation();
    else lastReports.set(event.source, { text: event.data.value, at: event.timeStamp });
  }, true);

  // Tab indents while one is editing. After Escape, or on the way through the page, it moves on.
  const letTabOut = (editor, frameDocument) => {
    let isEditing = editor.isFocused();
    editor.textInput.getElement().setAttribute("aria-label", "Code editor. To leave it, press Escape and then Tab.");
    editor.on("blur", () => { isEditing = false; });
    frameDocument.addEventListener("mousedown", () => { isEditing = true; }, true);
    frameDocument.addEventListener("keydown", (event) => {
      if (event.key === "Tab" && !isEditing) event.stopPropagation(); // Ace never sees it, so the browser acts
      else if (event.key !== "Shift") isEditing = event.key !== "Escape";
    }, true);
  };

  // A frame gets no focus ring from the browser, and Ace's placeholder is faint and does not wrap.
  const EDITOR_STYLE = `
    .ace_focus::after { content: ""; position: absolute; inset: 0; z-index: 9; border: 2px solid #7572f0; pointer-events: none; }
    .ace_editor .ace_scroller .ace_placeholder { white-space: pre-wrap; font: inherit; color: inherit; opacity: .7; transform: none; }`;

  const adopt = (frame) => {
    const editor = frame.contentDocument?.querySelector(".ace_editor")?.env?.editor;
    if (!editor || editor.adopted) return;
    editor.adopted = true;
    editor.setOptions({ enableLiveAutocompletion: false }); // it takes Enter for its own suggestions
    letTabOut(editor, frame.contentDocument);
    frame.ariaLabel = "Code editor";
    frame.contentDocument.head.append(Object.assign(document.createElement("style"), { textContent: EDITOR_STYLE }));
    // Streamlit listens for messages from the frame, so this one has to be posted from inside it.
    const report = new frame.contentWindow.Function(
      "value",
      'parent.postMessage({isStreamlitMessage: true, type: "streamlit:setComponentValue", value, dataType: "json"}, "*")',
    );
    let changedAt = 0;
    editor.on("change", () => {
      changedAt = Date.now();
      window.schemalabCatchUp.typed(frame);
    });
    const reportLastKeys = () => { if (1000 > Date.now() - changedAt) report(editor.getValue()); };
    frame.contentDocument.addEventListener("keydown", (event) => {
      if (isShortcut(event)) reportLastKeys();
      sendOnShortcut(event);
    }, true);
    editor.on("blur", () => {
      reportLastKeys();
      window.schemalabCatchUp.left(frame);
    });
  };
  const adoptAll = () => document.querySelectorAll('iframe[title*="streamlit_ace"]').forEach(adopt);
  window.addEventListener("message", adoptAll);
  window.addEventListener("blur", adoptAll);
  adoptAll();
})();
