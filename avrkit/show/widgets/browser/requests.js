// The form's requests to Python. They go one at a time, so each answer finds its question.

export class Requests {
  #waiting = [];
  #sent = null;

  /** `send(request)` gives false if the request's form has been closed meanwhile. */
  constructor(send) {
    this.send = send;
  }

  get isBusy() {
    return Boolean(this.#sent);
  }

  /** `done(answer)` is not called if another request of the same kind takes this one's place. */
  ask(form, change, to, done) {
    const last = this.#waiting.at(-1);
    if (last?.form === form && last.change === change) this.#waiting.pop();
    this.#waiting.push({ form, change, to, done, id: Math.random() });
    if (!this.#sent) this.#next();
  }

  /** Takes any answer of Python's, which may be for another view of the same explorer. */
  receive(answer) {
    if (!this.#sent || answer?.id !== this.#sent.id) return;
    this.#sent.done(answer);
    if (answer.interrupted) this.drop(answer);
    else this.#next();
  }

  /** Gives up on all of them. */
  drop(answer) {
    for (const { done } of this.#waiting.splice(0)) done(answer);
    this.#sent = null;
  }

  #next() {
    do this.#sent = this.#waiting.shift();
    while (this.#sent && !this.send(this.#sent));
  }
}
