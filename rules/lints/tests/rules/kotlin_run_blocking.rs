use crate::testing::{check_kotlin, explained, fixed};

#[test]
fn in_a_coroutine_it_is_a_warning_on_a_scarce_thread_and_info_elsewhere() {
    check_kotlin(
        "fun onIo() = runBlocking { } //! kotlin/run-blocking-in-coroutine info
fun onAny() = runBlocking { } //! kotlin/run-blocking-in-coroutine
suspend fun a() = withContext(Dispatchers.IO) { onIo(); runBlocking { } } //! kotlin/run-blocking-in-coroutine
suspend fun b() = onAny()
fun main() = runBlocking {
    runBlocking { } //! kotlin/run-blocking-in-coroutine
}
fun stored(): suspend () -> Unit = { runBlocking { } } //! kotlin/run-blocking-in-coroutine
suspend fun c(mono: reactor.core.publisher.Mono<Int>) = mono.map { runBlocking { } }
",
    );
}

#[test]
fn one_line_can_draw_both_rules() {
    check_kotlin(
        "fun load() = runBlocking { } //! kotlin/run-blocking-in-coroutine //! kotlin/run-blocking-on-event-thread
class Model : ViewModel() {
    val first = load()
    fun refresh() = viewModelScope.launch { load() }
}
",
    );
}

#[test]
fn waiting_for_the_ui_thread_from_it() {
    check_kotlin(
        "suspend fun <T> onMain(block: suspend CoroutineScope.() -> T) = withContext(Dispatchers.Main, block)
class Model : ViewModel() {
    private var job: Job? = null
    private var background: Job? = null
    fun start() { job = viewModelScope.launch { }; background = viewModelScope.launch(Dispatchers.IO) { } }
    override fun onCleared() {
        runBlocking(Dispatchers.Main) { } //! kotlin/run-blocking-deadlock error
        runBlocking { onMain { } } //! kotlin/run-blocking-deadlock error
        runBlocking { launch(Dispatchers.Main) { } } //! kotlin/run-blocking-deadlock error
        runBlocking(Dispatchers.IO) { withContext(Dispatchers.Main.immediate) { } } //! kotlin/run-blocking-deadlock error
        runBlocking(Dispatchers.Main.immediate) { delay(1) } //! kotlin/run-blocking-deadlock error
        runBlocking { job?.join() } //! kotlin/run-blocking-deadlock
        runBlocking { job?.cancelAndJoin() } //! kotlin/run-blocking-on-event-thread
        runBlocking { background?.join() } //! kotlin/run-blocking-on-event-thread
        runBlocking { viewModelScope.launch(Dispatchers.Main) { } } //! kotlin/run-blocking-on-event-thread
    }
}
",
    );
}

#[test]
fn waiting_for_a_single_thread_a_mutex_or_a_full_pool() {
    check_kotlin(
        "import kotlinx.coroutines.sync.*
class Store(private val other: Store) {
    private val serial = Dispatchers.IO.limitedParallelism(1)
    private val wide = Dispatchers.IO.limitedParallelism(4)
    private val scope = CoroutineScope(SupervisorJob() + serial)
    private val mutex = Mutex()
    private fun a() = runBlocking(serial) { } //! kotlin/run-blocking-deadlock error
    private fun b() = runBlocking(wide) { } //! kotlin/run-blocking-in-coroutine info
    private fun own() = runBlocking { mutex.withLock { } } //! kotlin/run-blocking-deadlock error
    private fun others() = runBlocking { mutex.withLock { } } //! kotlin/run-blocking-in-coroutine info
    private fun many() = runBlocking(Dispatchers.Default) { } //! kotlin/run-blocking-deadlock
    private fun inTurn() = runBlocking(Dispatchers.Default) { } //! kotlin/run-blocking-in-coroutine
    fun run(ids: List<Int>) = scope.launch {
        a()
        withContext(wide) { b() }
        mutex.withLock { withContext(Dispatchers.IO) { own(); other.others() } }
        withContext(Dispatchers.Default) {
            for (id in ids) launch { many() }
            for (id in ids) launch { inTurn() }.join()
        }
    }
}
",
    );
}

#[test]
fn a_deadlock_shows_both_ends_of_the_cycle() {
    let text = explained(
        "//- A.kt
import kotlinx.coroutines.*
suspend fun draw() = withContext(Dispatchers.Main) { }
@MainThread fun show() = runBlocking { draw() }
",
    );
    assert_eq!(
        text,
        "`runBlocking` waits for the UI thread, which it blocks: it hangs for ever
held since `show` (A.kt:3)
needed by runBlocking() (A.kt:3)
→ draw() (A.kt:3)
→ withContext() (A.kt:2)
"
    );
}

#[test]
fn the_fix_suspends_in_place() {
    let fix = |call: &str| fixed(&format!("//- A.kt\nimport kotlinx.coroutines.*\nsuspend fun a() = {call}"));
    assert!(fix("runBlocking { b() }").unwrap().ends_with("= coroutineScope { b() }"));
    assert!(fix("runBlocking(Dispatchers.IO) { b() }").unwrap().ends_with("= withContext(Dispatchers.IO) { b() }"));
    assert_eq!(fix("runBlocking { return@runBlocking 1 }"), None);
}
