import { mount } from "raolab/figure.js";
import { Tab } from "raolab/tab.js";

const FIRST_RETRY_MILLISECONDS = 200;
const LAST_RETRY_MILLISECONDS = 2000;
/** A line that is cut without a word is given up after this long without an answer. */
const SILENCE_MILLISECONDS = 15_000;

/** A websocket that connects again whenever it is lost. */
class Socket {
  constructor(path) {
    this.url = new URL(`figure/${path}${location.search}`, location.href.replace(/^http/, "ws"));
    this.patience = SILENCE_MILLISECONDS;
    this.retry = FIRST_RETRY_MILLISECONDS;
  }

  connect(listener) {
    const socket = Object.assign(new WebSocket(this.url), { binaryType: "arraybuffer" });
    this.socket = socket;
    this.giveUp = () => {
      clearTimeout(this.timer);
      socket.onopen = socket.onmessage = socket.onclose = null;
      socket.close();
      listener.closed();
      setTimeout(() => this.connect(listener), this.retry);
      this.retry = Math.min(2 * this.retry, LAST_RETRY_MILLISECONDS);
    };
    socket.onopen = () => listener.opened();
    socket.onclose = this.giveUp;
    socket.onmessage = ({ data }) => {
      clearTimeout(this.timer);
      this.retry = FIRST_RETRY_MILLISECONDS;
      listener.received(data);
    };
  }

  send(bytes) {
    this.socket.send(bytes);
    this.timer = setTimeout(() => {
      this.patience *= 2; // The line may only be slow.
      this.giveUp();
    }, this.patience);
  }
}

/** Panel's entry point. */
export function render({ model, el }) {
  mount(el, new Socket(model.path), { tab: new Tab(model.path) });
}
