// What the views are built from. Strings only ever become text nodes, never markup.

/** An element from "tag.class", its properties ("--name" sets a CSS variable), and its content. */
export function el(name, properties = {}, ...content) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [key, value] of Object.entries(properties)) {
    if (key.startsWith("--")) element.style.setProperty(key, value);
    else element[key] = value;
  }
  return fill(element, content);
}

/** Replaces an element's content with some strings, elements and lists of them. */
export function fill(element, ...content) {
  element.replaceChildren();
  for (const child of content.flat(Infinity)) if (child) element.append(child);
  return element;
}

/** A line in an SVG, between points given as shares of its width and height. */
export function line([x1, y1], [x2, y2], kind) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", "line");
  for (const [key, share] of Object.entries({ x1, y1, x2, y2 })) {
    element.setAttribute(key, `${100 * share}%`);
  }
  element.classList.add(kind);
  return element;
}

export const bar = (share) => el("span.bar", { "--share": share });

/** A table row: its heading, then its cells. */
export function row(name, heading, ...cells) {
  return el(name, {}, el("th", { scope: "row" }, heading), cells.map((x) => el("td", {}, x)));
}

let groups = 0;

/** Radio buttons for some [value, caption] pairs. The group's `select` sets one without a click. */
export function choice(name, options, choose) {
  const group = `choice-${groups++}`;
  const radios = options.map(([value]) =>
    el("input.unseen", { type: "radio", name: group, onchange: () => choose(value) }));
  const labels = options.map(([, caption], i) => el("label", {}, radios[i], caption));
  const select = (value) => options.forEach(([its], i) => (radios[i].checked = its === value));
  return el("div.choice", { role: "radiogroup", ariaLabel: name, select }, labels);
}

/** Buttons that each put an example into the view's text box, which starts with the first. */
export function offer(view, examples) {
  const box = view.querySelector("textarea");
  const use = (text) => {
    box.value = text;
    box.dispatchEvent(new Event("input"));
  };
  const button = ([name, text]) => el("button", { onclick: () => use(text) }, name);
  fill(view.querySelector(".examples"), Object.entries(examples).map(button));
  use(Object.values(examples)[0] ?? "");
}

/** No probability is rounded to certainty. */
export function percent(p) {
  if (p < 0.0005) return "<0.1%";
  return p >= 0.9995 ? ">99.9%" : `${(100 * p).toFixed(1)}%`;
}

export const signed = (x, digits = 2) => (x < 0 ? "−" : "+") + Math.abs(x).toFixed(digits);
