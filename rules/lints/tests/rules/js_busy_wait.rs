use crate::testing::{check, check_js, explained};

#[test]
fn spinning_on_the_clock() {
    check_js(
        "const seconds = () => Math.floor(Date.now() / 1000);
function a(end) { while (seconds() < end); } //! js/busy-wait
function b(ms) { const start = new Date(); let now; do { now = new Date(); } while (now - start < ms); } //! js/busy-wait
function c(end) { for (;;) { if (performance.now() > end) break; } } //! js/busy-wait
function d(end) { while (new Date().getTime() < end) {} } //! js/busy-wait
function e(end) { let turns = 0; while (process.hrtime.bigint() < end) turns++; return turns; } //! js/busy-wait
function f(start) { while (true) { const spent = Date.now() - start; if (spent > 50) return; } } //! js/busy-wait
function g(start) { while (true) { const now = Date.now(); const spent = now - start; if (spent > 50) return; } } //! js/busy-wait
async function h(end) { while (Date.now() < end) {} } //! js/busy-wait
",
    );
}

#[test]
fn loops_that_work_or_move_their_own_exit_are_silent() {
    check_js(
        "const { existsSync } = require('fs');
function a(end) { while (Date.now() < end) work(); }
function b(due) { while (due < Date.now()) due += 1000; }
function c(day) { while (day < new Date()) day = new Date(day.getTime() + 86400000); }
function d(name) { let n = 0; while (existsSync(name + n)) n++; }
function e(name) { while (existsSync(name)) name = name + '_'; }
function f(end, view) { while (Date.now() < end) Atomics.wait(view, 0, 0, 5); }
function* g(end) { while (Date.now() < end) yield; }
function h(end, items) { let i = 0; while (Date.now() < end) { items[i] = i * i; i++; } }
function i(dir) { while (!existsSync(dir + '/package.json')) dir = path.dirname(dir); }
",
    );
    check("//- a.test.js\nwhile (Date.now() < end) {}\n//- b.worker.js\nwhile (Date.now() < end) {}\n");
}

#[test]
fn waiting_for_a_callback_hangs() {
    check_js(
        "class Client {
  ready = false;
  constructor() { socket.on('open', () => this.opened()); }
  opened() { this.ready = true; }
  isReady() { return this.ready; }
  wait() { while (!this.isReady()) {} } //! js/busy-wait error
}
function a() { let result; fetch(url).then((it) => { result = it; }); while (result === undefined) console.log('waiting'); } //! js/busy-wait error
function b() { const queue = []; setInterval(() => queue.push(1), 5); while (queue.length === 0); } //! js/busy-wait error
function c() { let done = false; (async () => { await load(); done = true; })(); while (true) if (done) break; } //! js/busy-wait error
function d() { let done = false; setTimeout(() => { done = true; }); while (!done) pump(); }
function e() { let done = false; items.forEach(() => { done = true; }); while (!done) {} }
async function f() { let done = false; setTimeout(() => { done = true; }); while (!done) await sleep(5); }
function g(node) { setTimeout(() => { node = null; }); while (node) node = node.next; }
",
    );
}

#[test]
fn the_witness_has_the_duration_and_the_callback_that_waits() {
    assert_eq!(
        explained("//- a.js\nsetTimeout(done, 0);\nconst end = Date.now() + 3000;\nwhile (Date.now() < end) {}\n"),
        "this loop spins on `now` and never yields: no timer, event or promise can run for 3 s
waits on Date.now() (a.js:3)
holds up the callback of `setTimeout` (a.js:1)
"
    );
}
