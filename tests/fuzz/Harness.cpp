#include "Harness.h"

#include <csignal>

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/time.h>

#include "base/Quoting.h"
#include "base/UserFiles.h"
#include "columns/ColumnOperations.h"
#include "columns/text/ValueWriter.h"
#include "formats/FormatPipes.h"
#include "formats/binary/NativeBlock.h"
#include "interpreter/ExecuteQuery.h"
#include "pipeline/Executors.h"

namespace millrace::fuzz {
namespace {

/// Work that can be cancelled is stopped after the first. The second counts time on the processor, so that a loaded
/// machine reports no hang.
constexpr double kPatientSeconds = 1;
constexpr int kHangSeconds = 20;

[[noreturn]] void report(std::string_view finding) {
    fmt::println(stderr, "Finding: {}", finding);
    std::abort();
}

void forbidSockets() {
    auto rules = std::to_array<sock_filter>({
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_socket, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EACCES),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    });
    const sock_fprog program{.len = rules.size(), .filter = rules.data()};
    if (::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 || ::prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) != 0)
        fail(ErrorCode::SYSTEM_ERROR, "The kernel does not let this process give up sockets");
}

/// 0 switches it off.
void abortAfter(int processorSeconds) {
    std::signal(SIGPROF, [](int /*signal*/) { report("the input takes too long"); });
    const itimerval timer{.it_value = {.tv_sec = processorSeconds}};
    ::setitimer(ITIMER_PROF, &timer, nullptr);
}

}  // namespace

void enterSandbox(const std::filesystem::path& folder) {
    forbidSockets();
    confineUserFiles(folder / "files", folder / "backups");
    confineScripts(folder / "scripts");
}

void runInput(const Target& target, std::string_view input) {
    const auto account = std::make_shared<MemoryAccount>("the input", kMostBytes, MemoryAccount::process());
    const auto cancellation = std::make_shared<Cancellation>(kPatientSeconds);
    const MemoryScope memoryScope(account);
    const CancellationScope cancellationScope(cancellation);
    abortAfter(kHangSeconds);
    allowingErrors([&] { target.run(input); });
    abortAfter(0);
}

std::map<std::filesystem::path, std::string> filesUnder(const std::filesystem::path& folder) {
    std::map<std::filesystem::path, std::string> files;
    if (!exists(folder)) return files;
    for (const std::filesystem::directory_entry& entry : std::filesystem::recursive_directory_iterator(folder)) {
        if (!entry.is_regular_file()) continue;
        std::string& contents = files[entry.path()] = std::string(entry.file_size(), 0);
        FileSystem::local().open(entry.path(), OpenMode::Read)->readAt(0, contents);
    }
    return files;
}

void allowingErrors(const std::function<void()>& work) {
    try {
        work();
    } catch (...) {
        const Error error = Error::current();
        if (error.code() == ErrorCode::LOGICAL_ERROR || error.code() == ErrorCode::STD_EXCEPTION)
            report(error.describe());
    }
}

void inspect(const ColumnPtr& column, const DataType& type, size_t rows) {
    if (column->size() != rows) report(fmt::format("a column has {} rows, and not {}", column->size(), rows));
    const ColumnPtr flat = flatten(column);
    if (flat->isNullable() != type.isNullable()) report(fmt::format("a column is not laid out as {}", type));
    // A few bytes can stand for millions of values, whose text would only slow the search.
    constexpr size_t kMostSpelledBytes = 4096;
    const ColumnPtr first = slice(flat, 0, std::min<size_t>(rows, 16));
    if (first->byteSize() > kMostSpelledBytes) return;
    const ValueWriter writer(type, TextStyle::Quoted, {});
    PodVector<char> text;
    allowingErrors([&] {
        for (size_t row = 0; row < first->size(); ++row) writer.write(*first, row, text);
    });
}

std::string resultOf(std::string_view query, std::string_view format, const Settings& settings) {
    Instance instance;
    Session session(instance);
    session.settings = settings;
    std::string output;
    const auto statement = parseStatement(query);
    BlockIO io = executeQuery(*statement, query, session);
    io.process->run([&] {
        io.pipeline.complete(makeOutputFormat(format, stringSink(output), io.pipeline.header(), io.settings));
        CompletedExecutor(io.pipeline).execute();
    });
    return output;
}

Block blockOf(std::string_view query) { return readNativeBlock(*memorySource(resultOf(query, "Native")), 0); }

std::string randomRows(std::string_view structure, size_t rows) {
    return fmt::format("SELECT * FROM generateRandom({}, 1, 5, 2) LIMIT {}", quote(structure), rows);
}

}  // namespace millrace::fuzz
