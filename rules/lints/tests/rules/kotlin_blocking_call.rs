use crate::testing::{check, check_kotlin, explained, fixed};

#[test]
fn the_thread_decides_the_severity() {
    check_kotlin(
        "import java.io.File
suspend fun uncalled() = BLOCK //! kotlin/blocking-call info
fun plain() = BLOCK
fun start(file: File, unknown: CoroutineScope) {
    GlobalScope.launch { BLOCK } //! kotlin/blocking-call
    GlobalScope.launch { file.readText() } //! kotlin/blocking-call info
    MainScope().launch { file.readText() } //! kotlin/blocking-call
    CoroutineScope(SupervisorJob() + Dispatchers.IO.limitedParallelism(2)).launch { BLOCK }
    CoroutineScope(Job()).launch { launch { BLOCK } } //! kotlin/blocking-call
    unknown.launch { BLOCK }
    GlobalScope.launch(Dispatchers.Unconfined) { BLOCK }
    unknown.launch(Dispatchers.Main + CoroutineName(\"a\")) { withTimeout(5) { BLOCK } } //! kotlin/blocking-call
    runBlocking { BLOCK }
    kotlin.concurrent.thread { BLOCK }
}
",
    );
}

#[test]
fn android_entry_points() {
    check_kotlin(
        "import android.app.*
import android.os.*
import android.view.View
import androidx.work.*
class Screen : Activity(), View.OnClickListener {
    private val main = Handler(Looper.getMainLooper())
    private val bare = Handler()
    private val worker = Handler(HandlerThread(\"a\").looper)
    private val task = Runnable { BLOCK } //! kotlin/blocking-call
    override fun onClick(view: View) = BLOCK //! kotlin/blocking-call
    fun onProgress() = BLOCK
    fun wire(view: View, data: LiveData<Int>) {
        main.post(task)
        bare.postDelayed({ BLOCK }, 5) //! kotlin/blocking-call
        worker.post { BLOCK }
        view.post(object : Runnable { override fun run() = BLOCK }) //! kotlin/blocking-call
        view.setOnLongClickListener(::held)
        data.observe(this) { BLOCK } //! kotlin/blocking-call
        runOnUiThread { if (Looper.myLooper() != Looper.getMainLooper()) BLOCK }
        runOnUiThread { if (BuildConfig.DEBUG) BLOCK }
    }
    private fun held(view: View) = BLOCK //! kotlin/blocking-call
}
class Upload : IntentService(\"a\") { override fun onHandleIntent(intent: Intent?) = BLOCK }
class Sync : CoroutineWorker() { override suspend fun doWork() = BLOCK } //! kotlin/blocking-call
",
    );
}

#[test]
fn receivers_are_told_by_their_types() {
    check_kotlin(
        "import android.content.Context
import android.database.sqlite.SQLiteDatabase
import java.net.*
import java.util.concurrent.*
import okhttp3.OkHttpClient
@Dao interface Notes { fun all(): List<String>; suspend fun one(): String; fun watch(): Flow<String> }
interface Users : org.springframework.data.jpa.repository.JpaRepository<User, Long> { fun findByName(name: String): User }
interface Api { fun feed(): retrofit2.Call<String> }
class Model(val notes: Notes, val users: Users, val api: Api, val context: Context, val db: SQLiteDatabase) : ViewModel() {
    private val client by lazy { OkHttpClient.Builder().cache(null).build() }
    private val bounded = ArrayBlockingQueue<Int>(4)
    private val endless = LinkedBlockingQueue<Int>()
    private val pool = Executors.newCachedThreadPool()
    init {
        notes.all() //! kotlin/blocking-call
        notes.watch()
        users.findByName(\"a\") //! kotlin/blocking-call
        users.findAll() //! kotlin/blocking-call
        api.feed().execute() //! kotlin/blocking-call
        client.newCall(request).execute() //! kotlin/blocking-call
        (URL(url).openConnection() as HttpURLConnection).responseCode //! kotlin/blocking-call
        URL(url).readText() //! kotlin/blocking-call
        with(java.io.File(\"a\")) { readText() } //! kotlin/blocking-call
        context.getSharedPreferences(\"a\", 0).edit().putInt(\"a\", 1).commit() //! kotlin/blocking-call
        listOf(1).map { pool.submit(work) }.forEach { it.get() } //! kotlin/blocking-call
        ProcessBuilder(\"ls\").redirectErrorStream(true).start().waitFor() //! kotlin/blocking-call
        TimeUnit.SECONDS.sleep(1) //! kotlin/blocking-call
        bounded.put(1) //! kotlin/blocking-call
        endless.put(1)
        InetAddress.getByName(\"example.com\") //! kotlin/blocking-call
        InetAddress.getByName(\"10.0.0.1\")
        unknown.execute()
        db.execSQL(\"a\") //! kotlin/blocking-call
        if (db.version < 3) db.execSQL(\"b\")
    }
}
",
    );
}

#[test]
fn a_flow_runs_where_it_is_collected() {
    check_kotlin(
        "class Repository {
    fun onUi() = flow { emit(BLOCK) } //! kotlin/blocking-call
    fun onIo() = flow { emit(BLOCK) }.flowOn(Dispatchers.IO)
    fun movedByCaller(): Flow<Unit> = flow { emit(BLOCK) }
    fun inner() = flow { emit(BLOCK) } //! kotlin/blocking-call
    fun combined() = flow { emit(BLOCK) } //! kotlin/blocking-call
    fun uncollected() = flow { emit(BLOCK) } //! kotlin/blocking-call info
}
class Model(private val repository: Repository) : ViewModel() {
    val state = repository.onUi().flatMapLatest { repository.inner() }.stateIn(viewModelScope, Eagerly, 0)
    init {
        combine(repository.combined(), repository.onIo()) { a, b -> a }.launchIn(viewModelScope)
        repository.movedByCaller().flowOn(Dispatchers.IO).onEach { BLOCK }.launchIn(viewModelScope) //! kotlin/blocking-call
    }
}
",
    );
}

#[test]
fn an_injected_dispatcher_is_what_its_one_provider_returns() {
    check_kotlin(
        "import org.koin.dsl.module
@Module object Dispatching {
    @Provides @Cpu fun cpu(): CoroutineDispatcher = Dispatchers.Default
    @Provides @Named(\"io\") fun io(): CoroutineDispatcher = Dispatchers.IO
    @Provides @Singleton fun scope(@Cpu dispatcher: CoroutineDispatcher): CoroutineScope = CoroutineScope(SupervisorJob() + dispatcher)
}
@TestInstallIn object Fakes { @Provides @Cpu fun cpu(): CoroutineDispatcher = Dispatchers.IO }
class A @Inject constructor(@Cpu val cpu: CoroutineDispatcher, @Named(\"io\") val io: CoroutineDispatcher, val scope: CoroutineScope) {
    suspend fun a() = withContext(cpu) { BLOCK } //! kotlin/blocking-call
    suspend fun b() = withContext(io) { BLOCK }
    fun c() = scope.launch { BLOCK } //! kotlin/blocking-call
}
val koin = module {
    single<CoroutineDispatcher>(named(\"ui\")) { Dispatchers.Main }
    single { B(get(named(\"ui\"))) }
}
class B(private val ui: CoroutineDispatcher) { suspend fun a() = withContext(ui) { BLOCK } } //! kotlin/blocking-call
",
    );
}

#[test]
fn server_handlers_depend_on_the_build() {
    let controller = "//- src/main/kotlin/A.kt\n@RestController class A { @GetMapping fun a() = Thread.sleep(1) }";
    let webflux = "//- build.gradle\nimplementation 'org.springframework.boot:spring-boot-starter-webflux'\n";
    check(&format!("{webflux}{controller} //! kotlin/blocking-call"));
    check(&format!("{webflux}implementation 'org.springframework.boot:spring-boot-starter-web'\n{controller}"));
    check(controller);
    let routes = "import io.ktor.server.routing.*\nfun Route.a() = get(\"/\") { Thread.sleep(1) }";
    check(&format!("//- A.kt\nimport io.ktor.server.netty.EngineMain\n{routes} //! kotlin/blocking-call"));
    check(&format!("//- A.kt\nimport io.ktor.server.cio.CIO\n{routes}"));
}

#[test]
fn tests_previews_and_paths_wholly_in_java_are_silent() {
    check_kotlin(
        "//- src/main/A.kt
fun pause() = BLOCK
@Test fun a() { GlobalScope.launch { pause() } }
@Preview @Composable fun Sample() = pause()
//- src/androidTest/B.kt
fun b() { GlobalScope.launch { pause() } }
//- src/main/C.java
class C extends android.app.Activity { @Override protected void onStart() { BLOCK; } }
",
    );
}

#[test]
fn the_witness_starts_at_the_call_of_a_wrapper() {
    let text = explained(
        "//- A.kt
import kotlinx.coroutines.*
fun onUi(block: suspend () -> Unit) = GlobalScope.launch(Dispatchers.Main) { block() }
fun pause() = Thread.sleep(1)
fun show() = onUi { pause() }
",
    );
    assert_eq!(
        text,
        "`sleep` blocks the UI thread: the screen freezes and input waits until this returns
reached from `onUi` in `show` (A.kt:4)
→ `launch` in `onUi` (A.kt:2)
→ block() (A.kt:2)
→ pause() (A.kt:4)
"
    );
}

#[test]
fn the_fix_suspends_and_adds_its_imports() {
    assert_eq!(
        fixed("//- A.kt\npackage a\n\nsuspend fun a() = Thread.sleep(5)\n").unwrap(),
        "package a\nimport kotlinx.coroutines.delay\n\nsuspend fun a() = delay(5)\n"
    );
    assert_eq!(
        fixed("//- A.kt\nimport kotlinx.coroutines.*\nsuspend fun a(file: java.io.File) = file.readText()\n").unwrap(),
        "import kotlinx.coroutines.*\nsuspend fun a(file: java.io.File) = withContext(Dispatchers.IO) { file.readText() }\n"
    );
    assert_eq!(fixed("//- A.kt\nsuspend fun a() = synchronized(lock) { Thread.sleep(5) }\n"), None);
}
