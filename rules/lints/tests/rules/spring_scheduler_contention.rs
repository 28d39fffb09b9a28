use crate::testing::{check, explained, fixed};

const MARK: &str = "//! spring/scheduler-contention";
const IMPORTS: &str = "import java.util.*; import java.util.concurrent.*; import org.springframework.web.client.*; \
    import org.springframework.scheduling.*; import org.springframework.scheduling.concurrent.*; \
    import org.springframework.scheduling.annotation.*;";
const SLOW: &str = "@Scheduled(fixedDelay = 60_000) void slow() { Thread.sleep(5000); }";

/// A Boot application with a task that is due each second. `members` go into its class, and `files` after it.
fn application(version: &str, members: &str, files: &str) -> String {
    format!(
        "//- build.gradle
plugins {{ id 'org.springframework.boot' version '{version}' }}
//- src/main/java/App.java
{IMPORTS}
@SpringBootApplication @EnableScheduling @EnableAsync class App {{
@Scheduled(fixedRate = 1000) void poll() {{}}
{members}
}}
{files}"
    )
}

#[track_caller]
fn check_tasks(members: &str) {
    check(&application("3.4.0", &members.replace("//!", MARK), ""));
}

#[track_caller]
fn check_slow_task(is_flagged: bool, version: &str, members: &str, files: &str) {
    check(&application(version, &format!("{SLOW} {}\n{members}", if is_flagged { MARK } else { "" }), files));
}

#[test]
fn sure_time_adds_up_constant_sleeps() {
    check_tasks(
        "@Value(\"${pause:2000}\") long pause;
void nap(long seconds) { TimeUnit.SECONDS.sleep(seconds); }
@Scheduled(fixedDelay = 9000) void a() { for (int i = 0; i < 5; i++) Thread.sleep(300); } //!
@Scheduled(fixedDelay = 9000) void b() { if (idle) return; Thread.sleep(pause); } //!
@Scheduled(fixedDelay = 9000) void c() { nap(1); nap(1); } //!
@Scheduled(initialDelay = 1) void d() { Thread.sleep(java.time.Duration.ofMinutes(1).toMillis()); } //!
@Scheduled(fixedDelay = 9000) void e() { Thread.sleep(1000); }
@Scheduled(fixedDelay = 9000) void f() { if (busy) Thread.sleep(5000); }
@Scheduled(fixedDelay = 9000) void g() { for (int i = 0; i < 5; i++) { if (done()) break; Thread.sleep(3000); } }
@Scheduled(cron = \"-\") void h() { Thread.sleep(5000); }
",
    );
}

#[test]
fn long_tasks_wait_for_each_item_or_with_no_end() {
    check_tasks(
        "RestTemplate http; ExecutorService pool; List<String> ids; org.springframework.jdbc.core.JdbcTemplate jdbc;
@Value(\"${inline:false}\") boolean inline;
void fetch(String id) { http.getForObject(id, String.class); }
void retrying(Runnable action) { int tries = 0; while (true) { try { action.run(); return; } catch (Exception e) { if (++tries > 3) throw e; } } }
@Scheduled(fixedDelay = 9000) void a() { ids.stream().filter(id -> id != null).forEach(this::fetch); } //!
@Scheduled(fixedDelay = 9000) void b() { do { retrying(() -> fetch(next)); } while (next != null); } //!
@Scheduled(fixedDelay = 9000) void c() { while (true) { work(); } } //!
@Scheduled(fixedDelay = 9000) void d() { List<Future<?>> all = new ArrayList<>(); for (String id : ids) all.add(pool.submit(() -> fetch(id))); for (Future<?> one : all) one.get(); } //!
@Scheduled(fixedDelay = 9000) void m() { ids.stream().map(id -> CompletableFuture.runAsync(() -> fetch(id), pool)).toList().forEach(CompletableFuture::join); } //!
@Scheduled(fixedDelay = 9000) void e() { new RestTemplate().delete(url); } //! hint
@Scheduled(fixedDelay = 9000) void f() { retrying(() -> fetch(next)); }
@Scheduled(fixedDelay = 9000) void g() { for (String id : ids) pool.submit(() -> fetch(id)); }
@Scheduled(fixedDelay = 9000) void h() { for (String id : ids) { jdbc.update(id); Thread.sleep(10); } }
@Scheduled(fixedDelay = 9000) void i() { for (String id : ids) if (inline) fetch(id); }
@Scheduled(fixedDelay = 9000) void n() { for (String id : ids) java.net.InetAddress.getByName(id); }
@Scheduled(fixedDelay = 9000) void j() { Optional.of(url).ifPresent(this::fetch); }
@Scheduled(fixedDelay = 9000) void k() { new ProcessBuilder(\"a\").start().waitFor(1, TimeUnit.SECONDS); }
@Scheduled(fixedDelay = 9000) void l() { RestTemplate own = new RestTemplate(); own.setRequestFactory(factory); own.delete(url); }
",
    );
}

#[test]
fn work_is_followed_through_beans_but_not_through_async_ones() {
    let service = "//- src/main/java/Services.java
interface Pause { void take(); }
@Service @Primary class Slow implements Pause { public void take() { Thread.sleep(5000); } }
@Service class Quick implements Pause { public void take() {} }
@Service class Mailer { @Async void send() { Thread.sleep(5000); } }
@ConfigurationProperties(\"job\") class JobSettings { private long restMs = 1; long getRestMs() { return restMs; } }
//- src/main/resources/application.yml
job.rest-ms: 4000
";
    let members = format!(
        "Pause pause; @Qualifier(\"quick\") Pause quick; Mailer mailer; JobSettings settings;
@Scheduled(fixedDelay = 9000) void a() {{ pause.take(); }} {MARK}
@Scheduled(fixedDelay = 9000) void b() {{ quick.take(); mailer.send(); }}
@Scheduled(fixedDelay = 9000) void c() {{ Thread.sleep(settings.getRestMs()); }} {MARK}"
    );
    check(&application("3.4.0", &members, service));
}

#[test]
fn the_size_comes_from_the_deployed_settings() {
    let with = |is_flagged, files: &str| {
        check_slow_task(is_flagged, "3.4.0", "", &files.replace("//- ", "//- src/main/resources/"))
    };
    with(true, "");
    with(false, "//- application.properties\nspring.task.scheduling.pool.size : 2\n");
    with(
        false,
        "//- config/application.yaml\nspring:\n  task.scheduling:\n    Pool: { size: \"${THREADS:2}\" }\nversion: @version@\n",
    );
    with(false, "//- application.yml\nspring.task.scheduling.pool.size: ${THREADS}\n");
    with(true, "//- application.yml\nspring.task.scheduling.pool-size: 2\n");
    with(
        true,
        "//- application.yml\nspring.task.scheduling.pool.size: 2\n//- application.properties\nspring.task.scheduling.pool.size=1\n",
    );
    with(true, "//- application-dev.yml\nspring.task.scheduling.pool.size: 2\n");
    with(
        false,
        "//- application.yml\nspring.profiles.active: dev\n//- application-dev.yml\nspring.task.scheduling.pool.size: 2\n",
    );
    with(
        false,
        "//- application.yml\na: 1\n---\nspring.config.activate.on-profile: prod & !eu\nspring.task.scheduling.pool.size: 2\n",
    );
    with(
        false,
        "//- application.yml\nspring.config.import: optional:classpath:jobs.yml\n//- jobs.yml\nspring.task.scheduling.pool.size: 2\n",
    );
    with(false, "//- application.yml\nspring: [half typed\n");
}

#[test]
fn the_scheduler_is_chosen_as_spring_does() {
    let pool = |name: &str, size: u32| {
        format!(
            "@Bean ThreadPoolTaskScheduler {name}() {{ var it = new ThreadPoolTaskScheduler(); it.setPoolSize({size}); return it; }}"
        )
    };
    let four = "//- src/main/resources/application.properties\nspring.task.scheduling.pool.size=4\n";
    let configurer = |body: &str| {
        format!(
            "{four}//- src/main/java/C.java\n{IMPORTS} @Configuration class C implements SchedulingConfigurer {{ public void configureTasks(ScheduledTaskRegistrar r) {{ {body} }} }}"
        )
    };
    check_slow_task(false, "3.4.0", &pool("any", 4), "");
    check_slow_task(true, "3.4.0", &(pool("a", 4) + &pool("b", 4)), "");
    check_slow_task(false, "3.4.0", &(pool("a", 1) + &pool("taskScheduler", 4)), "");
    check_slow_task(false, "3.4.0", &format!("{} @Primary {}", pool("a", 1), pool("b", 4)), "");
    check_slow_task(
        true,
        "3.4.0",
        "@Bean ScheduledExecutorService retries() { return Executors.newSingleThreadScheduledExecutor(); }",
        four,
    );
    check_slow_task(false, "3.4.0", &format!("@ConditionalOnClass(A.class) {}", pool("a", 1)), "");
    check_slow_task(true, "3.4.0", &format!("@Profile(\"dev\") {}", pool("a", 4)), "");
    check_slow_task(true, "3.4.0", "", &configurer("r.setScheduler(Executors.newScheduledThreadPool(1));"));
    check_slow_task(true, "3.1.0", "", &configurer("r.addCronTask(task);"));
    check_slow_task(false, "3.2.0", "", &configurer("r.addCronTask(task);"));
    check_slow_task(
        false,
        "3.4.0",
        "",
        "//- src/main/java/W.java\n@Configuration @EnableWebSocketMessageBroker class W {}",
    );
}

#[test]
fn under_virtual_threads_only_fixed_delays_share_a_thread() {
    let virtual_threads = "//- src/main/resources/application.properties\nspring.threads.virtual.enabled=true\n";
    check_slow_task(true, "3.3.0", "", virtual_threads);
    check_slow_task(false, "3.4.0", "", virtual_threads);
    check_slow_task(true, "3.1.0", "", virtual_threads);
}

#[test]
fn kotlin_tasks_and_pools() {
    check(&format!(
        "//- src/main/kotlin/App.kt
import kotlinx.coroutines.*
import kotlin.time.Duration.Companion.seconds
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler
@SpringBootApplication @EnableScheduling class App {{
    @Bean fun scheduler() = ThreadPoolTaskScheduler().apply {{ poolSize = 2 }}
    @Scheduled(fixedRate = 1000) fun poll() {{}}
    @Scheduled(fixedDelay = 9000) suspend fun a() {{ delay(5.seconds) }} {MARK}
    @Scheduled(fixedDelay = 9000) fun b() = runBlocking {{ repeat(3) {{ delay(1000) }} }} {MARK}
    @Scheduled(fixedRate = 9000) suspend fun c() {{ delay(5000) }}
}}
"
    ));
}

#[test]
fn nothing_is_scheduled_unless_it_is_enabled() {
    check(&application("3.4.0", SLOW, "").replace("@EnableScheduling", ""));
}

#[test]
fn the_witness_names_the_wait_the_victims_and_the_scheduler() {
    assert_eq!(
        explained(&application("3.4.0", SLOW, "")),
        "`App.slow` holds up `App.poll`: keeps the scheduler's only thread while it sleeps for 5 s
waits in sleep() (src/main/java/App.java:4)
holds up `App.poll`, due every 1 s, waits up to 5 s (src/main/java/App.java:3)
scheduler 1 thread, because that is Boot's default and `spring.task.scheduling.pool.size` is not set (src/main/java/App.java:2)
"
    );
}

#[test]
fn the_fix_raises_the_size_where_it_is_set() {
    let fix = |file: &str| fixed(&application("3.4.0", SLOW, &format!("//- src/main/resources/{file}")));
    assert_eq!(
        fix("application.yml\nspring.task.scheduling.pool.size: 1\n").unwrap(),
        "spring.task.scheduling.pool.size: 2\n"
    );
    assert_eq!(fix("application.properties\na=b\n").unwrap(), "spring.task.scheduling.pool.size=2\na=b\n");
}
