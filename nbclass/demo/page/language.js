// The likeliest languages of a text, and its runs of one language.

import { TEXTS } from "./examples.js";
import { bar, el, fill, offer, percent, row } from "./parts.js";
import { asker } from "./server.js";

export default function start(view) {
  const box = view.querySelector("textarea");
  const ask = asker(view, ({ best, spans }) => {
    fill(view.querySelector(".verdict"), verdict(best, spans));
    fill(view.querySelector(".runs"), spans.length && runs(spans));
    fill(view.querySelector(".ranking"), best.length && ranking(best, spans.length > 1));
  });
  box.oninput = () => ask("language", box.value);
  offer(view, TEXTS);
}

function verdict([first], spans) {
  const say = (name, answer, ...note) => [el(name, {}, answer), el("p.note", {}, note)];
  if (!first) return say("p.answer.quiet", "No language", "There are no letters to go on yet.");
  const names = [...new Set(spans.map(([, name]) => name))];
  if (names.length > 1) return say("p.answer", "Mixed", new Intl.ListFormat("en").format(names));
  return say("p.answer", first[1], el("strong", {}, percent(first[2])), " likely");
}

function runs(spans) {
  const run = ([code, name, probability, text]) =>
    el("li", {}, el("p", {}, el("b", {}, name), el("span.note", {}, percent(probability))),
      el("p.prose", { lang: code, dir: "auto" }, text));
  return [el("h2", {}, "Span by span"), el("ol", {}, spans.map(run))];
}

function ranking(best, mixed) {
  const language = ([code, name, probability]) =>
    row("tr", [name, code !== name && el("small", {}, code)], bar(probability), percent(probability));
  return [
    el("h2", {}, mixed ? "If it had to be one" : "The likeliest"),
    el("table", {}, best.map(language)),
  ];
}
