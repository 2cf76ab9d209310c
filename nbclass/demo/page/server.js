// Asking the server, without ever showing an answer that a later question has overtaken.

/**
 * Returns `ask(path, body)`, whose answer goes to `show`, or whose failure to the view's alert.
 * One request is out at a time, and of those that wait behind it only the last is sent.
 */
export function asker(view, show) {
  const alert = view.querySelector(".problem");
  let waiting = null;
  return async (...question) => {
    waiting = question;
    if (view.ariaBusy) return;
    view.ariaBusy = "true";
    let reply;
    while (waiting) {
      const sent = waiting;
      waiting = null;
      reply = await post(...sent);
    }
    view.ariaBusy = null;
    view.classList.toggle("failed", "problem" in reply);
    alert.textContent = reply.problem ?? "";
    if (reply.answer) show(reply.answer);
  };
}

async function post(path, body) {
  try {
    const response = await fetch(`api/${path}`, { method: "POST", body });
    if (response.ok) return { answer: await response.json() };
    if (response.status === 413) return { problem: "That is too large for the demo: shorten it." };
    return { problem: await response.text() };
  } catch {
    return { problem: "There was no answer: check that nbclass demo is still running." };
  }
}
