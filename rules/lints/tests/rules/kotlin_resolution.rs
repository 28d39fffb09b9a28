//! Resolution shows in which blocking calls the UI thread is found to reach.

use crate::testing::check_kotlin;

#[test]
fn wrappers_give_their_block_a_thread() {
    check_kotlin(
        "fun CoroutineScope.launchIo(block: suspend CoroutineScope.() -> Unit) = launch(Dispatchers.IO, block = block)
fun CoroutineScope.launchSafely(block: suspend () -> Unit) = launch { try { block() } catch (e: Exception) {} }
suspend fun <T> on(dispatcher: CoroutineDispatcher = Dispatchers.IO, block: () -> T) = withContext(dispatcher) { block() }
class Button(private val action: () -> Unit) { @MainThread fun press() = action.invoke() }
fun interface Listener { fun changed() }
@MainThread fun notify(listener: Listener) = listener.changed()
class Model : ViewModel() {
    private val stored = mutableListOf<() -> Unit>()
    fun a() {
        viewModelScope.launchIo { launch { BLOCK } }
        viewModelScope.launchSafely { BLOCK } //! kotlin/blocking-call
        CoroutineScope(Dispatchers.IO).launchSafely { BLOCK }
        viewModelScope.launch {
            on { BLOCK }
            on(Dispatchers.Default) { BLOCK } //! kotlin/blocking-call
            stored += { BLOCK }
            library { BLOCK }
        }
        Button { BLOCK } //! kotlin/blocking-call
        notify { BLOCK } //! kotlin/blocking-call
    }
}
class Presenter : CoroutineScope by MainScope() { fun a() = launch { BLOCK } } //! kotlin/blocking-call
class Loader : CoroutineScope {
    override val coroutineContext get() = Job() + Dispatchers.Main
    fun a() = launch { BLOCK } //! kotlin/blocking-call
}
",
    );
}

#[test]
fn the_subscribers_of_an_event_bus_are_not_given_to_every_publisher() {
    check_kotlin(
        "class Subscription(val topic: String, val handler: () -> Unit)
class Bus {
    private val all = mutableListOf<Subscription>()
    fun subscribe(topic: String, handler: () -> Unit) = all.add(Subscription(topic, handler))
    fun publish(topic: String) = all.filter { it.topic == topic }.forEach { it.handler() }
}
@MainThread fun a(bus: Bus) { bus.subscribe(\"stopping\") { BLOCK }; bus.publish(\"started\") }
",
    );
}

#[test]
fn calls_that_do_not_look_like_calls() {
    check_kotlin(
        "class Load { operator fun invoke() = BLOCK } //! kotlin/blocking-call
class Table { operator fun get(key: Int) = BLOCK } //! kotlin/blocking-call
class Handle : java.io.Closeable { override fun close() = BLOCK } //! kotlin/blocking-call
open class Base { init { BLOCK } } //! kotlin/blocking-call
class Derived : Base() { var size = 0; set(value) { BLOCK } } //! kotlin/blocking-call
object Registry { init { BLOCK }; val late by lazy { BLOCK } } //! kotlin/blocking-call
object Eager { val now = BLOCK }
val atLoad = BLOCK
infix fun Int.waits(other: Int) = BLOCK //! kotlin/blocking-call
@MainThread fun a(load: Load, tables: Map<String, Table>) {
    load(); tables.getValue(\"a\")[1]; Handle().use { }; Derived().size = 1; Registry.late; Eager.now; atLoad; 1 waits 2
    fun local() = BLOCK //! kotlin/blocking-call
    fun unused() = BLOCK
    local()
}
",
    );
}

#[test]
fn overrides_overloads_and_generics() {
    check_kotlin(
        "interface Few { fun run() }
class Few1 : Few { override fun run() = BLOCK } //! kotlin/blocking-call
interface Many { fun run() }
class M1 : Many { override fun run() = BLOCK }
class M2 : Many { override fun run() = BLOCK } //! kotlin/blocking-call
class M3 : Many { override fun run() {} }
class M4 : Many { override fun run() {} }
class Id
fun find(id: Id) {}
fun find(name: String) = BLOCK
fun find(a: Int, b: Int) = BLOCK
class Box<T>(val item: T)
class Item { fun open() = BLOCK } //! kotlin/blocking-call
sealed interface Event
class Saved : Event { fun write() = BLOCK } //! kotlin/blocking-call
class Injected { fun go() = BLOCK } //! kotlin/blocking-call
class Screen(val few: Few, val many: Many, val box: Box<Item>, val event: Event) : ViewModel() {
    private val known: Many = M2()
    private val injected by inject<Injected>()
    init {
        few.run(); many.run(); known.run(); find(Id()); find(unknown); injected.go()
        box.item.let { apply { it.open() } }
        when (event) { is Saved -> event.write() }
    }
}
",
    );
}

#[test]
fn literal_and_default_arguments_rule_branches_out() {
    check_kotlin(
        "fun load(wait: Boolean = false) { if (wait) BLOCK }
fun save(wait: Boolean) { if (!wait) return; items.forEach { BLOCK } }
fun saveAll(wait: Boolean) = save(wait)
fun flush(wait: Boolean = true) { if (wait) BLOCK } //! kotlin/blocking-call
enum class Mode { NOW, LATER }
fun send(mode: Mode) = when (mode) { Mode.NOW -> BLOCK; Mode.LATER -> Unit }
@MainThread fun a() { load(); saveAll(wait = false); flush(); send(Mode.LATER) }
fun main() = load(true)
",
    );
}

#[test]
fn kotlin_and_java_call_each_other() {
    check_kotlin(
        "//- util/Pauses.kt
fun String.pause() = BLOCK //! kotlin/blocking-call
class Settings {
    val theme get() = BLOCK //! kotlin/blocking-call
    companion object { fun load() = BLOCK } //! kotlin/blocking-call
}
object Cache { fun clear() = BLOCK } //! kotlin/blocking-call
expect fun nap()
@MainThread fun a(legacy: Legacy) { legacy.name; nap() }
//- jvm/Nap.kt
actual fun nap() = BLOCK //! kotlin/blocking-call
//- Legacy.java
class Legacy extends android.app.Activity {
    String getName() { BLOCK; } //! kotlin/blocking-call
    @Override protected void onStart() { new Settings().getTheme(); Settings.Companion.load(); Cache.INSTANCE.clear(); PausesKt.pause(\"a\"); }
}
",
    );
}

#[test]
fn circular_definitions_and_half_typed_code_end() {
    check_kotlin(
        "class A : B(); class B : A()
val x get() = y
val y get() = x
typealias T = T
fun f(a: T) = f(a)
val scope: CoroutineScope get() = CoroutineScope(scope.coroutineContext)
fun g() = scope.launch(x) { A().missing(); f(y); BLOCK }
@MainThread fun h() { BLOCK } //! kotlin/blocking-call
fun broken() { val z = foo. }
",
    );
}
