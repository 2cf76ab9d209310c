// The verdict on a message, its words shaded by their evidence, and the sum behind both.

import { MESSAGES } from "./examples.js";
import { bar, el, fill, offer, percent, row, signed } from "./parts.js";
import { asker } from "./server.js";

const SCALE = 12; // the log odds at each end of the gauge
const FAINTEST = 0.05; // a word of less weight is left plain

export default function start(view, about) {
  const [box, picker] = view.querySelectorAll("textarea, input");
  const ask = asker(view, (answer) => {
    const decided = answer.verdict !== null;
    fill(view.querySelector(".verdict"), decided ? verdict(answer) : undecided());
    fill(view.querySelector(".reading"), decided && reading(answer));
    fill(view.querySelector(".ledger"), decided && ledger(answer));
  });

  function open(file) {
    box.value = picker.value = "";
    box.placeholder = `Showing ${file.name}. Type here to start again.`;
    ask(/\.emlx?$/i.test(file.name) ? "mail" : "message", file);
  }

  box.oninput = () => {
    box.placeholder = "Type a message";
    ask("message", box.value);
  };
  picker.onchange = () => picker.files.length && open(picker.files[0]);
  // Anywhere on the page, since a browser would leave it to show a file that missed the box.
  for (const type of ["dragover", "dragleave", "drop"]) {
    addEventListener(type, (event) => {
      if (view.hidden || !event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      box.classList.toggle("target", type === "dragover");
      if (type === "drop") open(event.dataTransfer.files[0]);
    });
  }
  offer(view, about.filtersSpam ? MESSAGES : {});
}

const side = (weight) => (weight < 0 ? "against" : "for");

function undecided() {
  return [el("p.answer.quiet", {}, "No verdict"), el("p.note", {}, "There is nothing to go on yet.")];
}

function verdict({ verdict, sides, probability, unsure, logOdds }) {
  const along = (odds) => Math.min(Math.max(0.5 + odds / SCALE / 2, 0), 1);
  const [from, to] = (unsure ?? [0.5, 0.5]).map((p) => along(Math.log(p / (1 - p))));
  const tone = unsure && verdict === "unsure" ? "undecided" : side(logOdds);
  return [
    el(`p.answer.${tone}`, {}, unsure ? verdict[0].toUpperCase() + verdict.slice(1) : verdict),
    el("p.note", {}, el("strong", {}, percent(probability)), " likely to be ", sides[0]),
    el("div.gauge", { ariaHidden: "true", "--from": from, "--to": to, "--at": along(logOdds) },
      el("span", {}, sides[1]), el("span", {}, unsure && "unsure"), el("span", {}, sides[0])),
  ];
}

function reading({ parts, sides }) {
  const shaded = (text, weight, title = "") =>
    el(`mark.${side(weight)}`, { title, "--strength": Math.tanh(Math.abs(1.5 * weight)) }, text);
  const piece = ([text, weight]) =>
    Math.abs(weight) < FAINTEST ? text : shaded(text, weight, `${signed(weight)} for ${sides[0]}`);
  const part = ([name, pieces]) =>
    name
      ? el("p.field", {}, el("span.note", {}, name), el("bdi", {}, pieces.map(piece)))
      : el("p.prose", { dir: "auto" }, pieces.map(piece));
  return [
    el("div.heading", {}, el("h2", {}, "As the model reads it"),
      el("p.note", {}, shaded(`for ${sides[0]}`, 0.6), " ", shaded(`for ${sides[1]}`, -0.6))),
    el("div.text", {}, parts.map(part)),
  ];
}

function ledger({ features, others: [count, rest], baseline, logOdds, sides }) {
  const greatest = Math.max(...features.map(([, , weight]) => Math.abs(weight)));
  const feature = ([name, kind, weight]) =>
    row(`tr.${side(weight)}`, [el("bdi", {}, name), kind !== "word" && el("small", {}, kind)],
      bar(Math.abs(weight) / greatest), signed(weight));
  return [
    el("h2", {}, "The sum"),
    el("table", {}, features.map(feature),
      count && row("tr.quiet", `${count.toLocaleString("en")} more`, "", signed(rest)),
      row("tr.quiet", "prior and bias", "", signed(baseline)),
      row("tr.total", `log odds of ${sides[0]}`, "", signed(logOdds))),
  ];
}
