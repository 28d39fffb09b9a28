use crate::testing::{check, check_js, explained, fixed};

#[test]
fn the_witness_runs_from_the_route_to_the_call() {
    let text = explained(
        "//- host.js
const cp = require('child_process');
const freeDisk = () => cp.execSync('df');
exports.snapshot = () => ({ disk: freeDisk() });
//- routes.js
const host = require('./host');
router.get('/status', (request) => host.snapshot());
",
    );
    assert_eq!(
        text,
        "`execSync` blocks the event loop in GET /status: every other request and timer waits for this child process
reached from GET /status (routes.js:2)
→ snapshot() (routes.js:2)
→ freeDisk() (host.js:3)
"
    );
}

#[test]
fn apis_count_by_import_and_not_by_name() {
    check(
        "//- a.js
const { execSync: run } = require('node:child_process');
const glob = require('glob'), shell = require('shelljs'), request = require('sync-request'), deasync = require('deasync');
const { ipcRenderer, dialog } = require('electron');
const fse = require('fs-extra'), fs = require('fs');
const own = { readFileSync() {} };
const execBlocking = deasync(require('child_process').exec);
const read = fs.readFileSync.bind(fs);
button.addEventListener('click', () => {
  run('ls'); //! js/blocking-call
  require('zlib').brotliCompressSync(data); //! js/blocking-call
  glob.sync('*'); //! js/blocking-call
  shell.exec('ls'); //! js/blocking-call
  shell.exec('ls', () => {});
  shell.exec('ls', { async: true });
  request('GET', url); //! js/blocking-call
  execBlocking('ls'); //! js/blocking-call
  read('a'); //! js/blocking-call
  ipcRenderer.sendSync('a'); //! js/blocking-call
  dialog.showOpenDialogSync(); //! js/blocking-call
  fse.readJsonSync('a'); //! js/blocking-call
  Atomics.wait(view, 0, 0); //! js/blocking-call
  $.ajax({ url, async: false }); //! js/blocking-call
  $.ajax({ url });
  own.readFileSync(); unknown.execSync(); fs.statSync('a'); fs.mkdirSync('a');
});
",
    );
}

#[test]
fn servers_and_queues_are_entry_points() {
    check_js(
        "const express = require('express'), Router = require('@koa/router'), Queue = require('bull');
const { Worker } = require('bullmq'), { Hono } = require('hono'), cron = require('node-cron'), { CronJob } = require('cron');
const app = express(), router = new Router(), io = require('socket.io')(server);
app.use((a) => BLOCK); //! js/blocking-call
app.post(path, [auth, (a) => BLOCK]); //! js/blocking-call
app.route('/a').get((a) => BLOCK); //! js/blocking-call
app.get('/b', unknownWrapper(async (a) => BLOCK)); //! js/blocking-call
const middlewares = [(a) => BLOCK]; //! js/blocking-call
app.use('/c', middlewares);
router.get('name', (a) => BLOCK); //! js/blocking-call
new Hono().get(path, (c) => BLOCK); //! js/blocking-call
function limiter() {
  BLOCK;
  return (a) => BLOCK; //! js/blocking-call
}
app.use(limiter());
exports.unregistered = (req, res) => BLOCK; //! js/blocking-call
Bun.serve({ fetch(a) { BLOCK; } }); //! js/blocking-call
new Queue('a').process((job) => BLOCK); //! js/blocking-call
new Worker('a', (job) => BLOCK); //! js/blocking-call
io.use((socket) => BLOCK); //! js/blocking-call
cron.schedule('* * * * *', () => BLOCK); //! js/blocking-call
new CronJob('* * * * *', () => BLOCK); //! js/blocking-call
async function listen() {
  const channel = await (await require('amqplib').connect(url)).createChannel();
  channel.consume('q', (message) => BLOCK); //! js/blocking-call
}
cache.get('key', () => BLOCK);
app.listen(80, () => BLOCK);
",
    );
}

#[test]
fn one_shot_callbacks_take_the_context_that_adds_them() {
    check_js(
        "const { app, ipcMain, Menu } = require('electron');
setTimeout(() => BLOCK, 10);
server.on('listening', () => BLOCK);
server.once('connection', () => BLOCK);
app.whenReady().then(() => BLOCK);
app.on('activate', () => BLOCK);
window.onload = () => BLOCK;
document.addEventListener('DOMContentLoaded', () => BLOCK);
button.onclick = () => BLOCK; //! js/blocking-call
Menu.buildFromTemplate([{ submenu: [{ click: () => BLOCK }] }]); //! js/blocking-call
const template = [{ label: 'File', submenu: [{ click() { BLOCK; } }] }]; //! js/blocking-call
Menu.buildFromTemplate(template);
ipcMain.handle('save', () => {
  stream.on('end', () => BLOCK); //! js/blocking-call
  load().then(() => BLOCK); //! js/blocking-call
  process.on('exit', () => BLOCK);
  window.addEventListener('beforeunload', () => BLOCK);
  function neverCalled() { BLOCK; }
});
",
    );
}

#[test]
fn a_timer_that_sets_itself_again_is_an_entry_point() {
    check_js(
        "function tick() { BLOCK; setTimeout(tick, 1000); } //! js/blocking-call
function poll() { BLOCK; arm(); } //! js/blocking-call
function arm() { setTimeout(() => poll(), 1000); }
class Saver { run() { BLOCK; setTimeout(this.run.bind(this), 10); } } //! js/blocking-call
function draw() { BLOCK; requestAnimationFrame(draw); } //! js/blocking-call
setInterval(() => BLOCK, 1000); //! js/blocking-call
function every(run) { const turn = () => { run(); setTimeout(turn, 5); }; turn(); }
every(() => BLOCK); //! js/blocking-call
function whenReady(done) { const attempt = () => ping((error) => { if (error) setTimeout(attempt, 5); else done(); }); attempt(); }
whenReady(() => BLOCK);
function waitForPort() { if (!isOpen()) return setTimeout(waitForPort, 5); BLOCK; }
const poll2 = setInterval(() => { if (isOpen()) { clearInterval(poll2); BLOCK; } }, 5);
process.stdin.on('data', () => BLOCK);
",
    );
}

#[test]
fn filling_a_cache_once_is_silent() {
    check_js(
        "let a, b, c, loaded = false, busy = false, timer, stale;
const map = new Map(), table = {}, memo = new Map();
const lazy = require('lodash').once(() => BLOCK);
const load = () => BLOCK;
class Store {
  get data() { if (this.cached === undefined) this.cached = JSON.parse(BLOCK); return this.cached; }
}
function early() { if (b) return b; const text = BLOCK; b = parse(text); return b; }
function flagged() { if (loaded) return; BLOCK; loaded = true; }
function aliased(key) { let hit = memo.get(key); if (!hit) { hit = BLOCK; memo.set(key, hit); } return hit; }
function guarded() { if (busy) return; busy = true; BLOCK; busy = false; } //! js/blocking-call
function throttled() { if (!timer) timer = setTimeout(() => { timer = null; BLOCK; }, 50); } //! js/blocking-call
function expiring() { if (!stale || Date.now() > stale.until) stale = parse(BLOCK); } //! js/blocking-call
app.get('/', (req, res) => {
  a ||= BLOCK;
  if (!c) c = load();
  if (!map.has(req.url)) map.set(req.url, BLOCK);
  if (!(req.url in table)) table[req.url] = BLOCK;
  if (!req.user) req.user = BLOCK; //! js/blocking-call
  early(); flagged(); aliased(); guarded(); throttled(); expiring(); lazy(); new Store().data;
});
",
    );
}

#[test]
fn development_switches_are_silent_and_production_ones_are_not() {
    check_js(
        "const verbose = process.env.NODE_ENV !== 'production';
let page;
if (verbose) app.get('/debug', (req, res) => BLOCK);
app.get('/', (req, res) => {
  if (process.env.NODE_ENV === 'development') BLOCK;
  if (config.isDevMode) BLOCK;
  if (!page || verbose) page = BLOCK;
  if (process.env.NODE_ENV === 'production') BLOCK; //! js/blocking-call
  if (!isTest()) BLOCK; //! js/blocking-call
  if (isDevice) BLOCK; //! js/blocking-call
});
",
    );
}

#[test]
fn arguments_can_rule_a_branch_out() {
    check_js(
        "function save(isSync) { if (isSync) BLOCK; }
function flush(isSync) { if (isSync) BLOCK; } //! js/blocking-call
function info(db) { if (!db) db = BLOCK; }
function render(options = BLOCK) {}
save(true);
app.get('/', (req, res) => { save(false); save(); flush(req.query.sync); info(req.db); render(req.options); });
",
    );
}

#[test]
fn tests_scripts_and_workers_have_nobody_waiting() {
    check(
        "//- package.json
{ \"bin\": { \"tool\": \"./cli.js\" }, \"main\": \"main.js\" }
//- cli.js
require('./watcher');
//- watcher.js
files.on('change', () => require('fs').readFileSync('a'));
//- scripts/serve.js
require('http').createServer(() => require('fs').readFileSync('a')); //! js/blocking-call
//- app.test.js
require('./main');
app.get('/', () => require('fs').readFileSync('a'));
//- main.js
new Worker(new URL('./heavy.js', import.meta.url));
socket.on('message', () => require('fs').readFileSync('a')); //! js/blocking-call
//- both.js
const { isMainThread, parentPort } = require('worker_threads');
if (isMainThread) app.get('/', () => require('fs').readFileSync('a')); //! js/blocking-call
else parentPort.on('message', () => require('fs').readFileSync('a'));
//- heavy.js
self.onmessage = () => require('fs').readFileSync('a');
",
    );
}

#[test]
fn next_and_nest_conventions() {
    check(
        "//- app/a/route.ts
import fs from 'fs';
export const GET = withAuth(async () => fs.readFileSync('a')); //! js/blocking-call
function handler() { fs.readFileSync('a'); } //! js/blocking-call
export { handler as POST };
//- app/static/route.ts
import fs from 'fs';
export const dynamic = 'force-static';
export function GET() { fs.readFileSync('a'); }
//- app/page.tsx
import fs from 'fs';
export default function Page() { return <p>{fs.readFileSync('a')}</p>; }
//- app/actions.ts
'use server';
import fs from 'fs';
export async function save() { fs.writeFileSync('a', ''); } //! js/blocking-call
//- pages/post.tsx
import fs from 'fs';
export const getStaticProps = () => fs.readFileSync('a');
export const getServerSideProps = () => fs.readFileSync('a'); //! js/blocking-call
export default function Post() { return <p>{fs.readFileSync('a')}</p>; }
//- pages/api/user.ts
import fs from 'fs';
export default function () { fs.readFileSync('a'); } //! js/blocking-call
//- nest.ts
import fs from 'fs';
import { Injectable, CanActivate } from '@nestjs/common';
import { Cron } from '@nestjs/schedule';
import type { Request } from 'express';
@Injectable() export class Guard implements CanActivate {
  canActivate() { fs.readFileSync('a'); } //! js/blocking-call
  @Cron('* * * * *') sweep() { fs.readFileSync('a'); } //! js/blocking-call
  onModuleInit() { fs.readFileSync('a'); }
}
export const locale = (incoming: Request) => fs.readFileSync('a'); //! js/blocking-call
",
    );
}

#[test]
fn components_effects_and_hooks_are_entry_points() {
    check(
        "//- App.jsx
import { useEffect, useCallback, memo } from 'react';
import { ipcRenderer } from 'electron';
function useTheme() { useEffect(() => { ipcRenderer.sendSync('theme'); }, []); } //! js/blocking-call
export const App = memo(() => {
  useTheme();
  const save = useCallback(() => ipcRenderer.sendSync('save'), []); //! js/blocking-call
  return <button onClick={save}>{ipcRenderer.sendSync('title')}</button>; //! js/blocking-call
});
",
    );
}

#[test]
fn the_fix_awaits_the_twin_in_an_async_function() {
    let fix = |import: &str, handler: &str| fixed(&format!("//- a.js\n{import}\napp.get('/', {handler});"));
    assert_eq!(
        fix("import fs from 'fs';", "async () => fs.readFileSync('a').length").unwrap(),
        "import fs from 'fs';\napp.get('/', async () => (await fs.promises.readFile('a')).length);"
    );
    assert_eq!(
        fix("import { hashSync } from 'bcrypt';", "async () => hashSync(a, 9)").unwrap(),
        "import { hash, hashSync } from 'bcrypt';\napp.get('/', async () => await hash(a, 9));"
    );
    assert_eq!(fix("import { hashSync } from 'bcrypt';", "async (hash) => hashSync(hash, 9)"), None);
    assert_eq!(fix("import fs from 'fs';", "() => fs.readFileSync('a')"), None);
}
