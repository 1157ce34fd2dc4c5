// Drives the upload API. The server draws every state, so each step ends in a page load.
const fault = document.getElementById("fault");
const UNREACHABLE = "The server did not answer. Check that it is still running, then try again.";

function complain(message) {
  fault.textContent = message;
  fault.hidden = false;
  fault.scrollIntoView({ block: "nearest" });
}

async function call(address, options) {
  // From the origin, because fetch refuses a relative address on a page opened with a password in its own.
  const reply = await fetch(location.origin + address, options).catch(() => Promise.reject(Error(UNREACHABLE)));
  if (reply.ok) return reply.status === 204 ? null : reply.json();
  throw Error((await reply.json().catch(() => ({}))).detail ?? reply.statusText);
}

function takeFiles(input) {
  const zone = input.closest(".drop");
  const bar = zone.querySelector("progress");
  async function send(file) {
    if (!file) return;
    if (file.size > Number(input.dataset.limit)) {
      return complain(`${file.name} is over ${input.dataset.limit / 2 ** 20} MB. Zip it, or use nightcast forecast.`);
    }
    [fault.hidden, bar.hidden] = [true, false];
    await call(`/api/uploads?${new URLSearchParams({ name: file.name })}`, { method: "POST", body: file })
      .then((upload) => location.assign(`/uploads/${upload.id}`), (error) => complain(error.message));
    [input.value, bar.hidden] = ["", true];
  }
  input.addEventListener("change", () => send(input.files[0]));
  for (const name of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(name, (event) => {
      event.preventDefault();
      zone.classList.toggle("over", name === "dragover");
      if (name === "drop") send(event.dataTransfer.files[0]);
    });
  }
}

async function follow(list) {
  try {
    const upload = await call(list.dataset.address);
    if (upload.error || ["read", "done"].includes(upload.stage)) return location.reload();
    for (const step of upload.progress.slice(list.children.length)) {
      list.append(Object.assign(document.createElement("li"), { textContent: step }));
    }
    fault.hidden = true;
  } catch (error) {
    complain(error.message);
  }
  setTimeout(follow, 300, list);
}

function submit(event) {
  event.preventDefault();
  const given = Object.fromEntries([...new FormData(event.target)].filter(([, value]) => value));
  if (given.series) given.series = given.series.split(/\r?\n/).filter(Boolean);
  const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(given) };
  call(event.target.dataset.address, request).then(() => {
    scrollTo(0, 0);
    location.reload();
  }, (error) => complain(error.message));
}

document.querySelectorAll("#file").forEach(takeFiles);
document.querySelectorAll("#progress").forEach(follow);
document.querySelectorAll("form[data-address]").forEach((form) => form.addEventListener("submit", submit));
document.getElementById("delete")?.addEventListener("click", ({ target }) => {
  call(target.dataset.address, { method: "DELETE" }).then(() => location.assign("/uploads"), (error) => complain(error.message));
});
