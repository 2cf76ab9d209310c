// A star network: the label, and a node for each word that can be present, absent or unknown.

import { bar, choice, el, fill, line, percent, row } from "./parts.js";
import { asker } from "./server.js";

const STATES = [["present", "present"], ["absent", "absent"], [null, "unknown"]];

export default function start(view, about) {
  const [form, input] = view.querySelectorAll("form, form input");
  const list = view.querySelector(".leaves");
  const leaves = new Map(); // kept from one answer to the next, so that the focus stays put
  let states = new Map(about.words.map((word, i) => [word, i ? null : "present"]));

  const ask = asker(view, show);
  const send = (...added) => ask("words", JSON.stringify([...states, ...added]));

  function leaf(word) {
    function observe(state) {
      states.set(word, state);
      send();
    }
    function remove() {
      states.delete(word);
      send();
      form.querySelector("button").focus();
    }
    return el("li.node", {}, el("b", { title: word }, word), el("span.chance"),
      choice(word, STATES, observe),
      el("button.remove", { ariaLabel: `Remove ${word}`, onclick: remove }, "×"));
  }

  function show(answer) {
    states = new Map(answer.words.map(([word, state]) => [word, state]));
    for (const [word, node] of leaves) {
      if (states.has(word)) continue;
      leaves.delete(word);
      node.remove();
    }
    for (const [word, state, chance] of answer.words) {
      if (!leaves.has(word)) leaves.set(word, list.appendChild(leaf(word)));
      const node = leaves.get(word);
      node.classList.toggle("observed", state !== null);
      node.querySelector(".choice").select(state);
      node.querySelector(".chance").textContent = state ? "observed" : `${percent(chance)} likely`;
    }
    fill(view.querySelector(".star svg"), [...leaves.keys()].map((word, i) =>
      line([0, 0.5], [1, (i + 0.5) / leaves.size], states.get(word) ? "arrow" : "idle")));
    fill(view.querySelector(".root"), root(answer));
    fill(view.querySelector(".steps"), steps(answer));

    const next = view.querySelector(".next");
    const focused = next.contains(document.activeElement);
    fill(next, suggestions(answer, send));
    if (focused) next.querySelector("button")?.focus();
    if (answer.unknown.length) {
      view.querySelector(".problem").textContent =
        `The model never saw “${answer.unknown.join("”, “")}”, so that would tell it nothing.`;
    }
  }

  form.onsubmit = (event) => {
    event.preventDefault();
    send([input.value, "present"]);
    form.reset();
  };
  send();
}

function root({ labels, posterior }) {
  return [
    el("h2", {}, "Label"),
    labels.map((label, i) =>
      el("p", {}, el("bdi", {}, label), el("strong", {}, percent(posterior[i])), bar(posterior[i]))),
  ];
}

function suggestions({ suggestions: [best, ...others] }, observe) {
  if (!best) return [];
  const [word, bits, label] = best;
  const reply = (state, caption) => el("button", { onclick: () => observe([word, state]) }, caption);
  return [
    el("h2", {}, "Ask next"),
    el("p.question", {}, "Does it say “", el("bdi", {}, word), "”?"),
    el("p.note", {}, `The answer is worth ${bits.toPrecision(2)} bits, and a yes speaks for ${label}.`,
      others.length && ` Next best: ${others.map(([name]) => name).join(", ")}.`),
    el("div.examples", {}, reply("present", "It does"), reply("absent", "It does not")),
  ];
}

function steps({ labels, prior, factors, logZ, posterior }) {
  const figure = (x) => (x < 0.001 ? x.toExponential(1) : x.toFixed(4));
  return [
    el("h2", {}, "The product"),
    el("table", {},
      el("tr.quiet", {}, el("td"), labels.map((label) => el("th", { scope: "col" }, label))),
      row("tr", "prior", ...prior.map(figure)),
      factors.map(([word, state, chances]) =>
        row("tr", ["× ", el("bdi", {}, word), el("small", {}, state)], ...chances.map(figure))),
      row("tr.quiet", "÷ Z", ...labels.map(() => figure(Math.exp(logZ)))),
      row("tr.total", "posterior", ...posterior.map(figure))),
    el("p.note", {}, "An unknown word has no row: its two states sum to 1 under every label."),
  ];
}
