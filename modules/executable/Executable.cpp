// executable() and the Executable engine.

#include <csignal>

#include <absl/cleanup/cleanup.h>
#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/UserFiles.h"
#include "storage/file/ObjectTable.h"
#include "storage/outside/Async.h"

namespace millrace {
namespace {

using std::chrono::milliseconds;

[[noreturn]] void failToStart(std::string_view what, int error) {
    fail(ErrorCode::CANNOT_CREATE_CHILD_PROCESS, "Cannot run {}: {}", what, std::generic_category().message(error));
}

class Descriptor {
public:
    explicit Descriptor(int number) : number_(number) {
        if (number < 0) failToStart("a program", errno);
    }
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor() { ::close(number_); }

    int get() const { return number_; }

private:
    int number_;
};

/// Words are split at blanks outside quotes. Nothing else in a command means anything.
std::vector<std::string> wordsOf(std::string_view command) {
    std::vector<std::string> words;
    bool inWord = false;
    char quote = 0;
    for (const char byte : command) {
        if (quote == 0 && absl::ascii_isspace(byte)) {
            inWord = false;
            continue;
        }
        if (!std::exchange(inWord, true)) words.emplace_back();
        if (quote == 0 ? byte == '\'' || byte == '"' : byte == quote) {
            quote = quote == 0 ? byte : '\0';
        } else {
            words.back() += byte;
        }
    }
    if (words.empty() || quote != 0 || command.contains('\0'))
        fail(ErrorCode::BAD_ARGUMENTS, "A command needs the name of a program, and its quotes must be closed");
    return words;
}

struct Command {
    std::vector<std::string> words;
    /// Its standard input.
    Buffer input;
    /// The longest that it may write nothing.
    milliseconds patience;
    bool checksExitCode = true;
};

/// The standard output of a process. The process, with any that it has started, is killed when this goes.
class ChildOutput final : public ByteSource {
public:
    explicit ChildOutput(Command command)
        : ByteSource("the output of " + command.words[0]), command_(std::move(command)) {
        // Input and complaints are files in memory, so neither side can block the other over them.
        const Descriptor input(::memfd_create("input", MFD_CLOEXEC));
        for (std::string_view rest = command_.input.view(); !rest.empty();) {
            const ssize_t written = ::write(input.get(), rest.data(), rest.size());
            if (written < 0) failToStart(command_.words[0], errno);
            rest.remove_prefix(written);
        }
        ::lseek(input.get(), 0, SEEK_SET);
        std::array<int, 2> ends{-1, -1};
        if (::pipe2(ends.data(), O_CLOEXEC) != 0) failToStart(command_.words[0], errno);
        output_.emplace(ends[0]);
        const Descriptor childsEnd(ends[1]);
        constexpr int kPipeBytes = 1 << 20;
        ::fcntl(ends[0], F_SETPIPE_SZ, kPipeBytes);
        ::fcntl(complaints_.get(), F_SETFL, O_APPEND);
        spawn({input.get(), childsEnd.get(), complaints_.get()});
    }
    ChildOutput(const ChildOutput&) = delete;
    ChildOutput& operator=(const ChildOutput&) = delete;

    ~ChildOutput() override {
        ::kill(-process_, SIGKILL);
        while (::waitpid(process_, nullptr, 0) < 0 && errno == EINTR) {
        }
    }

private:
    void spawn(const std::array<int, 3>& streams) {
        posix_spawn_file_actions_t actions;
        posix_spawnattr_t attributes;
        ::posix_spawn_file_actions_init(&actions);
        ::posix_spawnattr_init(&attributes);
        const absl::Cleanup release = [&] {
            ::posix_spawn_file_actions_destroy(&actions);
            ::posix_spawnattr_destroy(&attributes);
        };
        for (int number = 0; const int stream : streams) ::posix_spawn_file_actions_adddup2(&actions, stream, number++);
        sigset_t signals;
        sigemptyset(&signals);
        ::posix_spawnattr_setsigmask(&attributes, &signals);
        sigfillset(&signals);
        ::posix_spawnattr_setsigdefault(&attributes, &signals);
        ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

        std::vector<char*> arguments;
        for (std::string& word : command_.words) arguments.push_back(word.data());
        arguments.push_back(nullptr);
        const std::string program = scriptPath(command_.words[0]);
        if (const int error =
                ::posix_spawnp(&process_, program.c_str(), &actions, &attributes, arguments.data(), environ))
            failToStart(command_.words[0], error);
    }

    size_t readSome(std::span<char> out) override {
        if (awaitDescriptor(output_->get(), POLLIN, command_.patience) == 0) failAsSilent();
        const ssize_t count = ::read(output_->get(), out.data(), out.size());
        constexpr off_t kMostComplaints = 1 << 20;
        if (count != 0 && ::lseek(complaints_.get(), 0, SEEK_END) > kMostComplaints)
            std::ignore = ::ftruncate(complaints_.get(), 0);
        if (count < 0) fail(ErrorCode::CANNOT_READ_FROM_FILE_DESCRIPTOR, "Cannot read {}", name());
        if (count == 0 && command_.checksExitCode) checkExit();
        return count;
    }

    [[noreturn]] void failAsSilent() const {
        fail(ErrorCode::TIMEOUT_EXCEEDED, "{} wrote nothing for {} ms, which is its command_read_timeout{}",
             command_.words[0], command_.patience.count(), lastComplaints());
    }

    /// Leaves the process to be collected later, so that its number stays its own until its group is killed.
    void checkExit() const {
        siginfo_t end{};
        for (milliseconds waited{0};; waited += milliseconds(1)) {
            if (::waitid(P_PID, process_, &end, WEXITED | WNOHANG | WNOWAIT) != 0 || end.si_pid != 0) break;
            if (waited > command_.patience) failAsSilent();
            pauseFor(milliseconds(1));
        }
        if (end.si_code == CLD_EXITED && end.si_status == 0) return;
        fail(ErrorCode::CHILD_WAS_NOT_EXITED_NORMALLY, "{} ended with the {} {}{}", command_.words[0],
             end.si_code == CLD_EXITED ? "exit code" : "signal", end.si_status, lastComplaints());
    }

    std::string lastComplaints() const {
        std::array<char, 1000> text{};
        const off_t start = std::max<off_t>(::lseek(complaints_.get(), 0, SEEK_END) - std::ssize(text), 0);
        const size_t count = std::max<ssize_t>(::pread(complaints_.get(), text.data(), text.size(), start), 0);
        return count == 0 ? "" : fmt::format(". It said: {}", absl::StripAsciiWhitespace({text.data(), count}));
    }

    Command command_;
    Descriptor complaints_{::memfd_create("errors", MFD_CLOEXEC)};
    std::optional<Descriptor> output_;
    pid_t process_ = 0;
};

/// The rows of the query among the arguments, in the command's format.
Buffer takeInput(OutsideCall& call, const std::string& format) {
    if (call.inputs.empty()) return {};
    if (call.inputs.size() > 1) fail(ErrorCode::NOT_IMPLEMENTED, "A command takes one query as its input");
    const auto [header, columns] = std::move(std::exchange(call.inputs, {}).front());
    std::string text;
    const std::unique_ptr<FormatWriter> writer = makeFormatWriter(format, stringSink(text), header, call.settings);
    if (const size_t rows = columns.front()->size()) writer->write(Chunk(columns, rows));
    writer->finish();
    return PodVector<char>(text);
}

TablePtr makeExecutableTable(OutsideCall call) {
    constexpr UInt32 kUsualPatience = 10'000;
    UInt32 patience = kUsualPatience;
    if (const auto given = call.take("settings.command_read_timeout"); given && !absl::SimpleAtoi(*given, &patience))
        fail(ErrorCode::BAD_ARGUMENTS, "command_read_timeout is a number of milliseconds");
    bool checksExitCode = true;
    if (const auto given = call.take("settings.check_exit_code"); given && !absl::SimpleAtob(*given, &checksExitCode))
        fail(ErrorCode::BAD_ARGUMENTS, "check_exit_code is 0 or 1");

    const std::vector<std::string> words = wordsOf(call.require("command"));
    scriptPath(words[0]);
    const std::string& format = call.named["format"] = call.require("format");
    const Command command{words, takeInput(call, format), milliseconds(patience), checksExitCode};
    const auto run = [command] { return std::make_shared<ChildOutput>(command); };
    return makeObjectTable(singleObject({.engine = "Executable", .isRemote = true}, "the command's output", run),
                           std::move(call));
}

}  // namespace

extern "C" const OutsideFactory kExecutableTable = makeExecutableTable;

}  // namespace millrace
