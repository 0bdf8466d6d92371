// Follows one status that the server publishes: shows its progress, redraws the page when it has ended, and
// leaves for Home when the visitor is forgotten.

// A redraw would close a dialog or swallow a click, and only the browser knows of either.
const BUSY = '[data-testid="stDialog"], [data-testid="stDownloadButton"] [data-testid="stSpinnerIcon"]';
const DRAWN = '[data-test-script-state="notRunning"]';
const isQuiet = () => Date.now() > quietFrom && document.querySelector(DRAWN) && !document.querySelector(BUSY);

if (window.quietFrom === undefined) {
    window.quietFrom = 0;
    for (const [name, pause] of Object.entries({pointerdown: 10000, pointerup: 700, pointercancel: 700, keydown: 700})) {
        addEventListener(name, () => quietFrom = Date.now() + pause, true);
    }
}

export default function ({data, parentElement, setTriggerValue}) {
    const [label, bar] = ["label span", "progress"].map(part => parentElement.querySelector(part));
    // A tab that comes back may be drawn in a new session, with a new token, before it hears that it was forgotten.
    const token = parentElement.firstToken ??= data.token;
    let socket, hasEnded;

    function hear(message) {
        const news = JSON.parse(message.data);
        hasEnded = news === null;
        if (news === "forgotten") location.replace(data.afterForgetting);
        else [bar.value, label.textContent] = news ?? [1, "Finished"];
    }

    function tick() {
        if (!socket || socket.readyState === WebSocket.CLOSED) {
            socket = new WebSocket(location.origin.replace("http", "ws") + data.news, token);
            socket.onmessage = hear;
        } else if (hasEnded && isQuiet()) {
            quietFrom = Date.now() + 1000;
            setTriggerValue("redraw", true);
        }
    }

    parentElement.stop?.();  // Streamlit calls this again when the data changes
    const timer = setInterval(tick, 200);
    tick();
    return parentElement.stop = () => { clearInterval(timer); socket.close(); };
}
