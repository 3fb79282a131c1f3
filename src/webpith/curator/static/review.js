// The review page. The server holds the state and streams it; text from the web is only ever set as text.

const $ = (id) => document.getElementById(id);
const ENDINGS = {
  approved: ["Sent to the agent", "It got the summary and the sources that you ticked. You can close this tab."],
  cancelled: ["Cancelled", "Nothing was sent. You can close this tab."],
  expired: ["Time ran out", "The agent got the automatic summary, marked as not reviewed."],
  failed: ["The search failed", "The agent was told why."],
  gone: ["This review has ended", "The program that opened it has stopped."],
};

let state = null;
let shownDraft = null;
let endsAt = 0;
let lastSign = 0;
let unanswered = 0;
let queue = Promise.resolve();

/** Send an action. Actions go in order, so the server ends with what the page shows. */
function send(action, fields = {}) {
  unanswered++;
  queue = queue.then(async () => {
    try {
      const reply = await fetch("actions", {
        method: "POST",
        headers: { "Content-Type": "application/json" },
        body: JSON.stringify({ action, ...fields }),
      });
      const body = await reply.json();
      if (reply.ok) show(body, 1);
      else $("warning").textContent = body.error;
    } catch {
      end("gone");
    } finally {
      unanswered--;
    }
  });
}

function fromTemplate(id) {
  return $(id).content.firstElementChild.cloneNode(true);
}

function sourceItem(source) {
  const item = fromTemplate("source");
  item.id = `source-${source.number}`;
  item.querySelector(".number").textContent = `[${source.number}]`;
  item.querySelector(".title").textContent = source.title;
  item.querySelector(".snippet").textContent = source.snippet;
  item.querySelector(".date").textContent = source.published;
  const address = item.querySelector(".address");
  address.textContent = source.url.replace(/^https:\/\//, "");
  if (/^https?:\/\//i.test(source.url)) address.href = source.url;
  const box = item.querySelector("input");
  box.checked = source.ticked;
  box.onchange = () => send("tick", { numbers: [source.number], ticked: box.checked });
  const button = item.querySelector("button");
  button.ariaLabel = `Preview source ${source.number}`;
  button.onclick = () => preview(source);
  return item;
}

function showGroup(group, index, settled) {
  const section = $("groups").children[index] ?? $("groups").appendChild(fromTemplate("group"));
  section.ariaBusy = group.searching;
  section.querySelector("h2").textContent = group.query;
  section.querySelector(".status").textContent = group.status;
  section.querySelector(".problem").textContent = group.problem;
  for (const source of group.sources) {
    const item = $(`source-${source.number}`) ?? section.querySelector("ol").appendChild(sourceItem(source));
    if (settled) item.querySelector("input").checked = source.ticked;
  }
  const all = group.sources.every((source) => source.ticked);
  const toggle = section.querySelector(".toggle");
  toggle.style.visibility = group.sources.length ? "visible" : "hidden";
  toggle.textContent = all ? "Untick all" : "Tick all";
  toggle.onclick = () => send("tick", { numbers: group.sources.map((source) => source.number), ticked: !all });
}

/** `answered` is 1 for the reply to an action. While others are under way, the page is ahead of the state. */
function show(next, answered = 0) {
  if (!state || next.version >= state.version) state = next;
  if (state.ending) return end(state.ending);
  const settled = unanswered === answered;
  state.groups.forEach((group, index) => showGroup(group, index, settled));
  $("nothing").hidden = state.groups.length > 0;
  if (settled && state.draft !== shownDraft) {
    $("summary").value = state.summary;
    shownDraft = state.draft;
  }
  $("summary").ariaBusy = $("redraft").disabled = state.drafting;
  $("origin").textContent = state.drafting ? "drafting…" : state.origin;
  $("wish").hidden = !state.model;
  $("warning").textContent = state.warning;
  $("chosen").textContent = `${state.ticked} of ${state.total} sources`;
  $("tokens").textContent = `${state.tokens.toLocaleString()} of ${state.budget.toLocaleString()} tokens`;
  Object.assign($("meter"), { max: state.budget, value: state.tokens });
  $("approve").disabled = !state.approvable;
  endsAt = state.seconds_left === null ? 0 : Date.now() + state.seconds_left * 1000;
  showClock();
}

function showClock() {
  const left = Math.max(Math.round((endsAt - Date.now()) / 1000), 0);
  const time = `${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")}`;
  $("clock").textContent = endsAt && left <= 120 ? `If nobody is here, the automatic summary goes in ${time}` : "";
}

function end(ending) {
  if (!$("ended").hidden) return;
  events.close();
  $("preview").close();
  endsAt = 0;
  showClock();
  $("work").hidden = true;
  $("ended").hidden = false;
  [$("ended").firstElementChild.textContent, $("ended").lastElementChild.textContent] = ENDINGS[ending];
}

async function preview(source) {
  const article = $("preview").querySelector("article");
  const block = ([tag, text]) => Object.assign(document.createElement(tag), { textContent: text, dir: "auto" });
  $("preview-title").textContent = source.title;
  article.dataset.number = source.number;
  article.replaceChildren(block(["p", "Reading the page…"]));
  $("preview").showModal();
  const page = await (await fetch(`previews/${source.number}`)).json();
  if (article.dataset.number === String(source.number)) {
    article.replaceChildren(...(page.blocks ?? [["p", page.error]]).map(block));
  }
}

function approve() {
  if ($("approve").disabled) return;
  const ticked = [...document.querySelectorAll(".source:has(:checked)")];
  // What is on the screen is what is approved, whatever has arrived at the server since.
  send("approve", { text: $("summary").value, numbers: ticked.map((item) => Number(item.id.slice(7))) });
}

const events = new EventSource("events");
events.onmessage = (event) => show(JSON.parse(event.data));
events.onerror = () => fetch("icon.svg").catch(() => end("gone"));
setInterval(showClock, 1000);

$("add").onsubmit = (event) => {
  event.preventDefault();
  send("search", { text: $("query").value });
  $("query").value = "";
};
$("summary").oninput = () => send("edit", { text: $("summary").value });
$("redraft").onclick = () => send("redraft", { text: $("wish").value });
$("wish").onkeydown = (event) => event.key === "Enter" && !event.ctrlKey && $("redraft").click();
$("cancel").onclick = () => send("cancel");
$("approve").onclick = approve;

document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !$("preview").open) approve();
  if (event.key === "/" && !event.target.matches("textarea, input:not([type=checkbox])")) {
    event.preventDefault();
    $("query").focus();
  }
});

// An open tab is not a person: only input stops the clock.
for (const sign of ["keydown", "pointerdown", "wheel"]) {
  document.addEventListener(sign, () => {
    if (Date.now() - lastSign < 15000 || !$("ended").hidden) return;
    lastSign = Date.now();
    send("stay");
  }, { passive: true });
}
