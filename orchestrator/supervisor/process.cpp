#include "orchestrator/supervisor/process.hpp"

#include <fcntl.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <mutex>
#include <string>
#include <string_view>
#include <system_error>
#include <thread>

#include "model/protocol.hpp"

namespace shakedown::supervisor {
namespace {

constexpr std::chrono::milliseconds reap_interval{1};

/// An affinity mask of any size: one cpu_set_t ends at 1,024 CPUs.
class AffinityMask {
public:
    explicit AffinityMask(const Cpus& cpus)
        : sets_(cpus.empty() ? 0 : std::ranges::max(cpus) / CPU_SETSIZE + 1) {
        for (const unsigned cpu : cpus) CPU_SET_S(cpu, bytes(), sets_.data());
    }

    // A refusal leaves the thread where it was, which costs accuracy at worst.
    void apply(pid_t thread) const {
        if (!sets_.empty()) sched_setaffinity(thread, bytes(), sets_.data());
    }

private:
    std::size_t bytes() const { return sets_.size() * sizeof(cpu_set_t); }

    std::vector<cpu_set_t> sets_;
};

/// The names in a folder of /proc that holds only numbers.
std::vector<int> numbers_in(const std::string& folder) {
    std::vector<int> numbers;
    std::error_code error;
    for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
         entry.increment(error))
        numbers.push_back(std::stoi(entry->path().filename()));
    return numbers;
}

/// A library in the child that found these would take itself for a rank of the job.
bool is_mpi_variable(std::string_view name) {
    return name.starts_with("OMPI_") || name.starts_with("PMIX_") || name.starts_with("PMI_");
}

enum class Inherited { all, all_but_mpi, none };

std::vector<std::string> child_environment(const Variables& variables, Inherited inherited) {
    std::vector<std::string> entries;
    for (char** each = environ; inherited != Inherited::none && *each != nullptr; ++each) {
        const std::string_view entry = *each;
        const std::string_view name = entry.substr(0, entry.find('='));
        if ((inherited == Inherited::all || !is_mpi_variable(name)) && !variables.contains(name))
            entries.emplace_back(entry);
    }
    for (const auto& [name, value] : variables) entries.emplace_back(name + '=').append(value);
    return entries;
}

/// As exec takes them.
std::vector<char*> pointers_to(std::vector<std::string>& words) {
    std::vector<char*> pointers(words.size() + 1, nullptr);
    std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
    return pointers;
}

/// All that the child needs between vfork and exec, where it may not allocate.
struct Launch {
    std::vector<std::string> words;
    int socket;  // -1: none
    int output;
    int errors;
    AffinityMask affinity;
    std::vector<std::string> entries;
    std::vector<char*> arguments = pointers_to(words);
    std::vector<char*> environment = pointers_to(entries);
    std::vector<int> inherited = numbers_in("/proc/self/fd");
    pid_t parent = getpid();
    volatile int error = 0;  // the child writes it into the memory that the two share
};

void arrange_descriptors(const Launch& launch) {
    // Move them out of the way first: one may sit on a number that another is to have.
    constexpr int first_free = protocol::socket_descriptor + 1;
    const int socket = fcntl(launch.socket, F_DUPFD_CLOEXEC, first_free);
    const int output = fcntl(launch.output, F_DUPFD_CLOEXEC, first_free);
    const int errors = fcntl(launch.errors, F_DUPFD_CLOEXEC, first_free);
    close(protocol::socket_descriptor);
    if (socket >= 0) dup2(socket, protocol::socket_descriptor);
    dup2(output, STDOUT_FILENO);
    dup2(errors, STDERR_FILENO);
    close(STDIN_FILENO);
    open("/dev/null", O_RDONLY);
    for (const int descriptor : launch.inherited)
        if (descriptor >= first_free) close(descriptor);
}

[[noreturn]] void become(Launch& launch) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != launch.parent) _exit(EXIT_FAILURE);
    // A group of its own: Ctrl-C then reaches only the rank, and one kill reaches its helpers too.
    setpgid(0, 0);
    arrange_descriptors(launch);
    launch.affinity.apply(0);

    for (int signal = 1; signal < NSIG; ++signal) std::signal(signal, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);

    execve(launch.arguments[0], launch.arguments.data(), launch.environment.data());
    launch.error = errno;
    _exit(EXIT_FAILURE);
}

/// Not fork, which is unsafe beside memory that MPI has registered with a network card; and not
/// posix_spawn, which cannot tie the child's life to ours.
[[gnu::noinline]] pid_t spawn(Launch& launch) {
    // The child shares our memory until exec, so none of our handlers may run in it.
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const pid_t id = vfork();  // NOLINT(bugprone-unsafe-functions)
    if (id == 0) become(launch);
    if (id < 0) launch.error = errno;
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    return id;
}

std::mutex unreaped_mutex;
std::vector<pid_t> unreaped;

/// Whether none is left.
bool reap_what_has_ended(std::optional<pid_t> one_more = std::nullopt) {
    const std::lock_guard lock(unreaped_mutex);
    if (one_more) unreaped.push_back(*one_more);
    std::erase_if(unreaped, [](pid_t id) { return waitpid(id, nullptr, WNOHANG) != 0; });
    return unreaped.empty();
}

pid_t start(Launch launch) {
    // A launcher may leave SIGCHLD ignored, and then the kernel keeps no exit status for us.
    std::signal(SIGCHLD, SIG_DFL);
    const pid_t id = spawn(launch);
    if (launch.error == 0) return id;
    if (id > 0) reap_what_has_ended(id);
    throw std::system_error(launch.error, std::generic_category(),
                            "cannot start " + launch.words.front());
}

}  // namespace

Deadline deadline_in(double seconds) {
    constexpr double ten_years = 3.2e8;  // far from the clock's overflow
    const std::chrono::duration<double> span(seconds > 0 ? std::min(seconds, ten_years) : 0);
    return Clock::now() + std::chrono::duration_cast<Clock::duration>(span);
}

Process::Process(const std::filesystem::path& program, int socket, int output, const Cpus& cpus,
                 const Variables& variables)
    : id_(start({{program.string()},
                 socket,
                 output,
                 output,
                 AffinityMask(cpus),
                 child_environment(variables, Inherited::all_but_mpi)})) {}

Process::Process(std::vector<std::string> words, int output, int errors, const Variables& variables,
                 bool inherits_variables)
    : id_(start(
          {std::move(words), -1, output, errors, AffinityMask(Cpus()),
           child_environment(variables, inherits_variables ? Inherited::all : Inherited::none)})) {}

Process::~Process() {
    kill();
    reap_what_has_ended(id_);
}

void Process::pin(const Cpus& cpus) const {
    const AffinityMask mask(cpus);
    for (const int thread : numbers_in("/proc/" + std::to_string(id_) + "/task"))
        mask.apply(thread);
}

void Process::kill() const {
    ::kill(-id_, SIGKILL);
    ::kill(id_, SIGKILL);
}

std::optional<Process::Ending> Process::wait_until(Deadline deadline) const {
    for (;; std::this_thread::sleep_for(reap_interval)) {
        // WNOWAIT keeps the id ours until the destructor, so that `kill` never hits a stranger.
        siginfo_t info{};
        waitid(P_PID, static_cast<id_t>(id_), &info, WEXITED | WNOHANG | WNOWAIT);
        if (info.si_pid == id_)
            return info.si_code == CLD_EXITED ? Ending{.status = info.si_status}
                                              : Ending{.signal = info.si_status};
        if (Clock::now() >= deadline) return std::nullopt;
    }
}

void pin_this_thread(const Cpus& cpus) {
    AffinityMask(cpus).apply(0);
}

void reap_until(Deadline deadline) {
    while (!reap_what_has_ended() && Clock::now() < deadline)
        std::this_thread::sleep_for(reap_interval);
}

}  // namespace shakedown::supervisor
