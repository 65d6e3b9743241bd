// The review screen's keyboard. Values are read, and totals checked, by the server alone.

import { all, api, claim, light, notify, skipped } from "./site.js";

const screen = document.getElementById("review");
const [totals, saveButton, rejectButton] = ["totals", "save", "reject"].map((id) => document.getElementById(id));
const address = `/reviews/${screen.dataset.decision}`;
const blind = screen.dataset.stage === "blind";
// On a Mac, Option and a letter types a character.
const [chordKey, chordName] = /Mac/.test(navigator.platform) ? ["ctrlKey", "Ctrl"] : ["altKey", "Alt"];
const CHORDS = { a: "absent", n: "addRow", x: "removeRow", r: "reject", s: "skip", 1: "choose1", 2: "choose2" };

class Field {
  constructor(card) {
    this.card = card;
    this.name = card.dataset.name;
    this.editor = card.querySelector(".editor");
    this.typed = "typed" in card.dataset;
    this.confirmed = false;
    this.first = { editor: this.editor.cloneNode(true), json: JSON.stringify(this.value), tag: this.tag.textContent };
  }
  get tag() { return this.card.querySelector(".state"); }
  get boxes() { return all(".box", this.editor); }
  get rows() { return all("tbody tr", this.editor); }
  get filledRows() { return this.rows.filter((row) => all(".box", row).some((box) => box.value.trim())); }
  get changed() { return JSON.stringify(this.value) !== this.first.json; }
  get done() { return this.confirmed || this.changed; }
  get open() { return "flagged" in this.card.dataset && !this.done; }

  get value() {
    if (!this.rows.length) return this.boxes[0].value.trim() || null;
    const rows = this.filledRows.map((row) => {
      const boxes = all(".box", row);
      if (!boxes[0].dataset.column) return boxes[0].value;
      const cells = boxes.map((box) => [box.dataset.column, box.value.trim() || null]);
      return { ...JSON.parse(row.dataset.other), ...Object.fromEntries(cells) };
    });
    return rows.length ? rows : null;
  }

  fill(from) {
    this.editor.replaceChildren(...from.cloneNode(true).childNodes);
    focus(this.boxes[0]);
  }

  show() {
    const { done, changed } = this;
    const word = this.value === null ? "absent" : blind ? "typed" : this.typed ? "settled" : changed ? "corrected" : "confirmed";
    this.card.dataset.state = done ? "done" : this.open ? "open" : "optional";
    this.tag.textContent = this.card.classList.contains("faulty") ? "cannot be read" : done ? word : this.first.tag;
  }

  report(problems, reading) {
    for (const box of this.boxes) box.removeAttribute("aria-invalid");
    const filled = this.changed || this.typed ? this.filledRows : this.rows;
    for (const { row, column } of problems) {
      const boxes = filled[row - 1] ? all(".box", filled[row - 1]) : this.boxes;
      (boxes.find((box) => box.dataset.column === column) ?? boxes[0]).setAttribute("aria-invalid", "true");
    }
    const telling = reading && reading !== this.value && this.value !== null ? `Reads as ${reading}` : "";
    this.card.querySelector(".reading").textContent = problems.slice(0, 4).map((each) => each.message).join("\n") || telling;
    this.card.classList.toggle("faulty", problems.length > 0);
    this.show();
  }
}

const fields = all(".field").map((card) => new Field(card));
const fieldOf = (element) => fields.find((field) => field.card.contains(element));
let busy = false;
let checkTimer;
let lastCheck = { at: Date.now() };

function focus(box) {
  box.focus({ preventScroll: true });
  box.select?.();
  box.closest(".field")?.scrollIntoView({ block: "nearest" });
  box.scrollIntoView({ block: "nearest" });
}

function submission() {
  const done = fields.filter((field) => field.done);
  const given = done.filter((field) => field.typed || field.changed);
  return {
    confirmed: done.filter((field) => !given.includes(field)).map((field) => field.name),
    values: Object.fromEntries(given.map((field) => [field.name, field.value])),
  };
}

function report(problems, readings = {}) {
  for (const field of fields) {
    const reading = Object.hasOwn(readings, field.name) && readings[field.name];
    field.report(problems.filter((problem) => problem.field === field.name), reading);
  }
}

async function check() {
  const mine = (lastCheck = { at: Date.now() });
  const sent = submission();
  const result = await api("POST", `${address}/check`, sent).catch((error) => {
    if (mine === lastCheck) throw error;
  });
  if (mine !== lastCheck) return;
  report(result.problems, result.readings);
  if (result.totals) {
    totals.textContent = result.totals_in_words;
    totals.className = { match: "good", mismatch: "bad" }[result.totals.status] ?? "warn";
    totals.hidden = !Object.keys(sent.values).length;
  }
}

function arm(button, words) {
  button.dataset.words ??= button.firstChild.textContent;
  button.firstChild.textContent = words ?? button.dataset.words;
  button.classList.toggle("armed", Boolean(words));
  if (words) button.focus();
}

function cancelChecks() {
  clearTimeout(checkTimer);
  lastCheck = { at: Date.now() };
}

function countOpen() {
  const open = fields.filter((field) => field.open).length;
  document.getElementById("left").textContent = open ? `${open} to ${blind ? "type" : "check"}` : "";
}

function edited(field) {
  field.show();
  countOpen();
  arm(saveButton);
  cancelChecks();
  checkTimer = setTimeout(check, 150);
}

function advance(from) {
  const after = fields.indexOf(from) + 1;
  const next = [...fields.slice(after), ...fields.slice(0, after)].find((field) => field.open);
  focus(next ? (next.editor.querySelector(".suspect") ?? next.boxes[0]) : saveButton);
}

// Nothing else may be sent while a review is on its way, or after it, while the next page loads.
async function leave(work) {
  if (busy) return;
  busy = true;
  cancelChecks();
  notify("");
  try {
    if ((await work())?.status === "settle") return location.reload();
    const { id, query } = await claim();
    location.replace(id ? `/review/${id}${query}` : `/queue${query}`);
  } catch (error) {
    busy = false;
    if (!error.problems) throw error;
    showRefusal(error.problems);
  }
}

function showRefusal(problems) {
  const mismatch = problems.find((problem) => problem.field === null);
  if (mismatch) {
    Object.assign(totals, { textContent: mismatch.message, className: "bad", hidden: false });
    return arm(saveButton, "Save anyway");
  }
  report(problems);
  focus(screen.querySelector("[aria-invalid]"));
}

const commands = {
  confirm(field) {
    field.confirmed = true;
    advance(field);
  },
  absent(field) {
    for (const row of field.rows.slice(1)) row.remove();
    for (const box of field.boxes) box.value = "";
    commands.confirm(field);
  },
  undo(field) {
    field.confirmed = false;
    field.fill(field.first.editor);
  },
  addRow(field, row) {
    if (!row) return;
    const added = row.cloneNode(true);
    added.dataset.other = "{}";
    for (const box of all(".box", added)) {
      box.value = "";
      box.classList.remove("suspect");
      delete box.dataset.key;
    }
    row.after(added);
    focus(added.querySelector(".box"));
  },
  removeRow(field, row) {
    if (!row) return;
    if (field.rows.length === 1) commands.addRow(field, row);
    focus((row.nextElementSibling ?? row.previousElementSibling).querySelector(".box"));
    row.remove();
  },
  choose1: (field) => choose(field, 0),
  choose2: (field) => choose(field, 1),
};

const endings = {
  save() {
    if (fields.some((field) => field.open)) return advance();
    const accept_mismatch = saveButton.classList.contains("armed");
    leave(() => api("POST", address, { ...submission(), accept_mismatch }));
  },
  reject() {
    if (screen.dataset.stage === "settle" && fields.some((field) => field.typed && field.open)) {
      notify("Settle each difference first. Then you can reject the document.");
      return advance();
    }
    if (!rejectButton.classList.contains("armed")) {
      return arm(rejectButton, blind ? "Unreadable, or another type? Enter rejects it" : "Enter rejects it");
    }
    leave(() => api("POST", address, { ...submission(), reject: true }));
  },
  skip: () => leave(() => skipped.set([...skipped.get(), screen.dataset.decision])),
};

function choose(field, which) {
  const choice = all("template", field.card)[which];
  if (!choice) return;
  field.fill(choice.content);
  commands.confirm(field);
}

function run(name, target) {
  if (busy) return;
  if (name in endings) return endings[name]();
  const field = fieldOf(target);
  if (!field) return;
  const focusedRow = field.rows.find((row) => row.contains(document.activeElement));
  commands[name](field, target.closest("tr") ?? focusedRow ?? field.rows.at(-1));
  edited(field);
}

function move(from, step) {
  const row = from.closest("tr");
  const neighbour = step > 0 ? row?.nextElementSibling : row?.previousElementSibling;
  if (neighbour) return focus(all(".box", neighbour)[all(".box", row).indexOf(from)]);
  const field = fields[(fieldOf(from) ? fields.indexOf(fieldOf(from)) : fields.length) + step];
  focus(field?.boxes[0] ?? (step > 0 ? saveButton : from));
}

function actionFor(event) {
  const { target, key } = event;
  const field = fieldOf(target);
  // AltGr, which types characters, shows as Ctrl and Alt together.
  if (event[chordKey] && event.ctrlKey !== event.altKey) {
    const letter = /^[a-z0-9]$/i.test(key) ? key : event.code.replace(/^(Key|Digit)/, "");
    const name = CHORDS[letter.toLowerCase()];
    if (name) return () => event.repeat || run(name, target);
  }
  // A key that is held down must not confirm what nobody has looked at.
  if (key === "Enter" && event.repeat) return () => {};
  if (key === "Enter" && (event.ctrlKey || event.metaKey)) return () => run("save", target);
  if (key === "Enter" && field) return () => run("confirm", target);
  if (key === "Escape") return () => (field ? run("undo", target) : advance());
  if (key === "ArrowDown" || key === "ArrowUp") return () => move(target, key === "ArrowDown" ? 1 : -1);
  if (key === "PageDown" || key === "PageUp") {
    const step = key === "PageDown" ? 0.85 : -0.85;
    return () => all(".pane.text, .pane.images").forEach((pane) => pane.scrollBy(0, step * pane.clientHeight));
  }
  const leavesTheLastRow = key === "Tab" && !event.shiftKey && field?.rows.length && target === field.boxes.at(-1);
  if (blind && leavesTheLastRow && field.filledRows.includes(field.rows.at(-1))) return () => run("addRow", target);
}

document.addEventListener("keydown", (event) => {
  const action = !event.isComposing && !event.target.closest(".top") && actionFor(event);
  if (action) {
    event.preventDefault();
    action();
  }
});

// A click on a field's buttons leaves the cursor where it is, so that they act on that row.
screen.addEventListener("mousedown", (event) => event.target.closest(".field [data-do]") && event.preventDefault());
screen.addEventListener("click", (event) => {
  const button = event.target.closest("[data-do]");
  if (button) run(button.dataset.do, button);
});
screen.addEventListener("input", (event) => edited(fieldOf(event.target)));
screen.addEventListener("focusin", ({ target }) => {
  const field = fieldOf(target);
  if (!field) return;
  for (const each of fields) each.card.classList.toggle("current", each === field);
  light(target.dataset.key, field.card.dataset.key);
});
rejectButton.addEventListener("blur", () => arm(rejectButton));
// Reading a long document is work too, and keeps the claim alive.
screen.addEventListener("scroll", () => busy || Date.now() - lastCheck.at < 20_000 || check(), true);
// An image takes its true height only once it has loaded.
screen.addEventListener("load", () => light(document.activeElement.dataset.key, fieldOf(document.activeElement)?.card.dataset.key), true);

for (const key of all("kbd.chord")) key.prepend(`${chordName} `);
countOpen();
advance();
