use crate::testing::{check_js, explained};

#[test]
fn the_reader_is_due_first() {
    check_js(
        "const DELAYS = { load: 100 };
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const later = (run, ms) => setTimeout(run, ms);
function nested() {
  let user;
  setTimeout(() => setTimeout(() => { user = {name: 'a'}; }, DELAYS.load), DELAYS.load);
  setTimeout(() => show(user.name), 150); //! js/misordered-timers
}
function sameDelay() {
  let user;
  setTimeout(() => show(user.name), 100); //! js/misordered-timers
  setTimeout(() => { user = load(); }, 100);
}
function tick() {
  const rows = [];
  setTimeout(() => rows.push(1), 0);
  process.nextTick(() => show(rows[0].id)); //! js/misordered-timers
}
async function sleeping() {
  let user;
  later(() => { user = load(); }, 500);
  await sleep(100); //! js/misordered-timers
  return user.name;
}
function wrapped() {
  let user;
  later(() => { user = load(); }, 500);
  later(() => show(user.name), 100); //! js/misordered-timers
}
class Panel {
  constructor() { this.chart = null; }
  open() { this.build(); this.fill(); }
  build() { setTimeout(() => { this.chart = make(); }, 300); }
  fill() { setTimeout(this.draw.bind(this), 50); } //! js/misordered-timers
  draw() { this.chart.update(); }
}
",
    );
}

#[test]
fn a_delay_that_guesses_at_io() {
    check_js(
        "const fs = require('fs'), { promisify } = require('util');
const sleep = promisify(setTimeout);
function callback(ms) {
  let text;
  fs.readFile('a', (error, data) => { text = data; });
  setTimeout(() => show(text), ms); //! js/misordered-timers
}
async function chain() {
  let user = null;
  fetch('/me').then((response) => response.json()).then((it) => { user = it; });
  await sleep(1000); //! js/misordered-timers
  show(user.name);
}
async function readSettings() { return JSON.parse(await fs.promises.readFile('a')); }
function helper() {
  let settings;
  readSettings().then((it) => { settings = it; });
  setTimeout(() => show(settings.name), 100); //! js/misordered-timers
}
function stream() {
  const chunks = [];
  fs.createReadStream('a').on('data', (chunk) => chunks.push(chunk));
  setTimeout(() => show(chunks.join('')), 100); //! js/misordered-timers
}
function file(path) {
  fs.writeFile(path, 'a', () => {});
  setTimeout(() => fs.readFileSync(path), 100); //! js/misordered-timers
}
function image() {
  let width = 0;
  const picture = new Image();
  picture.onload = () => { width = picture.width; };
  setTimeout(() => resize(width), 200); //! js/misordered-timers
}
function otherFile(path) {
  fs.writeFile(path, 'a', () => {});
  setTimeout(() => fs.readFileSync(path + '.bak'), 100);
}
function afterwards(path) {
  fs.writeFile(path, 'a', () => setTimeout(() => fs.readFileSync(path), 100));
}
",
    );
}

#[test]
fn silent_when_the_reader_is_safe_or_the_order_is_unknown() {
    check_js(
        "let settings;
async function load() { settings = await fetch('/settings'); }
async function start() { await load(); }
function refresh() { load(); setTimeout(() => show(settings.name), 100); }
function tested() { let a; setTimeout(() => { a = make(); }, 200); setTimeout(() => a?.run(), 100); }
function watchdog() { let done = false; fetch(url).then(() => { done = true; }); setTimeout(() => { if (!done) fail(); }, 100); }
function defaulted() { let a = 'guest'; setTimeout(() => { a = make(); }, 200); setTimeout(() => show(a), 100); }
function filledNow() { let a; a = make(); setTimeout(() => { a = make(); }, 200); setTimeout(() => a.run(), 100); }
function inOrder() { let a; setTimeout(() => { a = make(); }, 100); setTimeout(() => a.run(), 100); }
function unknownDelay(ms) { let a; setTimeout(() => { a = make(); }, ms); setTimeout(() => a.run(), 100); }
function unknownCallee() { let a; library(() => { a = make(); }); setTimeout(() => a.run(), 100); }
function exclusive(x) { let a; if (x) setTimeout(() => { a = make(); }, 200); else setTimeout(() => a.run(), 100); }
function handle() { let id; setTimeout(() => { id = setInterval(run, 5); }, 200); setTimeout(() => clearInterval(id), 100); }
async function awaited() { let a; const p = fetch(url).then((it) => { a = it; }); await p; setTimeout(() => a.run(), 0); }
function deadline() { const seen = []; setTimeout(() => seen.push(1), 200); setTimeout(() => seen.push(2), 100); }
",
    );
}

#[test]
fn an_immediate_against_a_zero_timeout_races_only_at_the_top_level() {
    check_js(
        "let a;
setImmediate(() => { a = make(); });
setTimeout(() => a.run(), 0); //! js/misordered-timers
function inside() { let b; setImmediate(() => { b = make(); }); setTimeout(() => b.run(), 0); }
let c;
setImmediate(() => { c = make(); });
setTimeout(() => c.run(), 50);
",
    );
}

#[test]
fn the_witness_has_both_due_times() {
    assert_eq!(
        explained(
            "//- a.js\nlet tip;\nsetTimeout(() => { tip = make(); }, 300);\nsetTimeout(() => tip.show(), 150);\n"
        ),
        "`tip` is read before it is written, unless something stalls for 150 ms: the earlier deadline goes first
read after 150 ms (a.js:3)
written after 300 ms (a.js:2)
"
    );
}

#[test]
fn a_writer_whose_moment_is_unsure() {
    check_js(
        "const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const reply = (value) => new Promise((resolve) => setTimeout(() => resolve(value), 200));
async function warmUp(isWarm) { if (isWarm) return; await sleep(200); }
async function load(url) { try { return await fetch(url); } catch { return null; } }
function atLeastAsLate(value) {
  let user;
  reply(value).then((it) => { user = it; });
  setTimeout(() => show(user.name), 100); //! js/misordered-timers
}
function perhapsAtOnce(isWarm) {
  let user;
  warmUp(isWarm).then(() => { user = {name: 'a'}; });
  setTimeout(() => show(user.name), 100);
}
function perhapsAfterIo(url) {
  let user;
  load(url).then((it) => { user = it; });
  setTimeout(() => show(user.name), 100); //! js/misordered-timers
}",
    );
}
