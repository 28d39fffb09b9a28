//! Resolution shows in which blocking calls a handler is found to reach.

use crate::testing::{check, check_js};

#[test]
fn mixins_and_members_assigned_in_other_files() {
    check_js(
        "const api = module.exports;
require('./part')(api);
api.helpers = require('./helpers');
Object.assign(api, require('./extra'));
api.page = (req, res) => { api.render(); api.helpers.key(); api.more(); };
//- part.js
module.exports = function (api) {
  api.render = () => BLOCK; //! js/blocking-call
  api.unused = () => BLOCK;
};
//- helpers/index.js
const Helpers = module.exports;
Helpers.key = () => BLOCK; //! js/blocking-call
//- extra.js
module.exports = { more() { this.most(); }, most() { BLOCK; } }; //! js/blocking-call
",
    );
}

#[test]
fn es_modules_aliases_and_workspace_packages() {
    check(
        r#"//- tsconfig.base.json
{ "compilerOptions": { "baseUrl": ".", "paths": { "~/*": ["web/src/*"], }, }, } // with a comment
//- web/tsconfig.json
{ "extends": "../tsconfig.base" }
//- web/package.json
{ "imports": { "INTERNAL/*": "./src/*.js" } }
//- web/src/server.ts
import { a, nested } from '~/barrel';
import b from './b.js';
import { c } from '@shop/core';
import { d } from '@shop/core/disk';
import { e } from 'INTERNAL/e';
app.get('/', async () => { a(); nested.f(); b(); c(); d(); await e<string>(); (await import('./g')).g(); });
//- web/src/barrel/index.ts
export { inner as a } from '../a';
export * as nested from '../f';
//- web/src/a.ts
import * as fs from 'fs';
export const inner = () => fs.readFileSync('a'); //! js/blocking-call
export const a = () => fs.readFileSync('a');
//- web/src/b.ts
export default function () { require('fs').readFileSync('a'); } //! js/blocking-call
//- web/src/e.ts
export async function e<T>() { require('os').cpus(); require('zlib').gzipSync('a'); } //! js/blocking-call
//- web/src/f.mts
export function f() { require('fs').readFileSync('a'); } //! js/blocking-call
//- web/src/g.cts
export function g() { require('fs').readFileSync('a'); } //! js/blocking-call
//- core/package.json
{ "name": "@shop/core", "exports": { ".": { "import": "./dist/index.js" }, "./*": "./dist/*.js" } }
//- core/src/index.ts
export function c() { require('fs').readFileSync('a'); } //! js/blocking-call
//- core/src/disk.ts
export function d() { require('fs').readFileSync('a'); } //! js/blocking-call
"#
        .replace("INTERNAL", "#internal")
        .as_str(),
    );
}

#[test]
fn classes_factories_and_prototypes() {
    check_js(
        "class Base { constructor() { BLOCK; } save() { this.write(); } write() {} static open() { BLOCK; } } //! js/blocking-call
class Disk extends Base {
  write() { BLOCK; } //! js/blocking-call
  size = BLOCK; //! js/blocking-call
  load = () => BLOCK; //! js/blocking-call
  get text() { return BLOCK; } //! js/blocking-call
  static defaults = BLOCK;
}
class Service { constructor(store) { this.store = store; } run() { this.store.put(); } }
class Store { put() { BLOCK; } } //! js/blocking-call
function Old() {}
Old.prototype.run = function () { this.step(); };
Old.prototype.step = function () { BLOCK; }; //! js/blocking-call
const makeLog = () => ({ append() { BLOCK; } }); //! js/blocking-call
const service = new Service(new Store()), log = makeLog();
app.get('/', () => { const disk = new Disk(); disk.save(); disk.load(); disk.text; service.run(); new Old().run(); log.append(); });
",
    );
}

#[test]
fn a_typed_value_stands_for_its_implementations() {
    check(
        "//- a.ts
import { readFileSync } from 'fs';
interface Store { load(): string }
class Disk implements Store { load() { return readFileSync('a'); } } //! js/blocking-call
class Other { load() { return readFileSync('a'); } }
abstract class Job { abstract run(): void }
class Quick extends Job { run() {} }
class Slow extends Job { run() { readFileSync('a'); } }
class Step { go() { readFileSync('a'); } } //! js/blocking-call
export function routes(store: Store | null, job: Quick, steps: Step[]) {
  app.get('/', () => { store?.load(); job.run(); steps.forEach((step) => step.go()); });
}
",
    );
}

#[test]
fn the_callers_of_a_shared_helper_are_kept_apart() {
    check_js(
        "const timed = (run) => run();
const wrap = (run) => (...args) => run(...args);
const save = (store) => store.put();
const atStart = wrap(() => BLOCK);
const perRequest = wrap(() => BLOCK); //! js/blocking-call
function route(path, run) { app.get(path, (req, res) => res.json(run())); }
function every(ms, run) { setInterval(run, ms); }
route('/a', () => BLOCK); //! js/blocking-call
every(10, () => BLOCK); //! js/blocking-call
timed(() => BLOCK);
atStart();
save({ put() { BLOCK; } });
app.get('/', () => {
  timed(() => BLOCK); //! js/blocking-call
  perRequest();
  save({ put() {} });
});
",
    );
}

#[test]
fn callers_are_not_mixed_up_however_deep_the_helpers_nest() {
    let helpers: String =
        (0..12).map(|at| format!("function h{at}(done) {{ h{}(() => done()); }}\n", at + 1)).collect();
    check_js(&format!(
        "{helpers}function h12(done) {{ done(); }}\nh0(() => BLOCK);\napp.get('/', () => h0(() => {{}}));"
    ));
}

#[test]
fn a_table_stands_for_each_of_its_values() {
    check_js(
        "const commands = { save() { BLOCK; } }; //! js/blocking-call
const setup = { migrate() { BLOCK; } };
const imported = require('./more');
socket.on('message', ({ type }) => { commands[type](); imported[type](); console.log(setup); });
//- more.js
exports.load = () => BLOCK; //! js/blocking-call
",
    );
}

#[test]
fn circular_imports_and_definitions_end() {
    check_js(
        "const b = require('./b');
const x = y, y = x;
class A extends B {} class B extends A {}
exports.one = () => { b.two(); x(); new A().missing(); };
app.get('/', exports.one);
//- b.js
const a = require('./a');
exports.two = () => { a.one(); BLOCK; }; //! js/blocking-call
",
    );
}

#[test]
fn a_file_with_a_syntax_error_is_still_checked() {
    check_js("function broken() { const x = ; foo. }\napp.get('/', () => BLOCK); //! js/blocking-call\n");
}
