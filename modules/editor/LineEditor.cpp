#include "cli/LineEditor.h"

#include <clocale>

#include <absl/strings/ascii.h>
#include <absl/strings/strip.h>
#include <histedit.h>
#include <poll.h>
#include <unistd.h>

#include "base/Installation.h"

namespace millrace {
namespace {

constexpr int kHistoryEntries = 10000;
constexpr size_t kMostShown = 60;

bool isInputWaiting() {
    pollfd input{.fd = STDIN_FILENO, .events = POLLIN};
    return poll(&input, 1, 0) > 0;
}

std::string_view commonStart(const std::vector<std::string>& words) {
    std::string_view common = words.front();
    for (const std::string& word : words) {
        const auto differing = std::ranges::mismatch(common, word, {}, absl::ascii_tolower, absl::ascii_tolower).in1;
        common = {common.begin(), differing};
    }
    return common;
}

class TerminalEditor final : public LineEditor {
public:
    TerminalEditor(std::string historyFile, Completer complete);

    std::optional<Line> read(std::string prompt) override;
    bool hasMore() const override;
    void remember(const std::string& entry) override;

private:
    static TerminalEditor& of(EditLine* editor);
    unsigned char complete();

    std::string historyFile_;
    Completer complete_;
    std::string prompt_;
    bool discarded_ = false;
    std::unique_ptr<History, void (*)(History*)> history_{history_init(), history_end};
    std::unique_ptr<EditLine, void (*)(EditLine*)> editor_{nullptr, el_end};
};

TerminalEditor::TerminalEditor(std::string historyFile, Completer complete)
    : historyFile_(std::move(historyFile)), complete_(std::move(complete)) {
    std::setlocale(LC_CTYPE, "C.UTF-8");  // NOLINT(concurrency-mt-unsafe): no statement is running.
    const std::string terminals =
        (dependencyFolder() / "share/terminfo").string() + ":/lib/terminfo:/usr/share/terminfo";
    setenv("TERMINFO_DIRS", terminals.c_str(), /*replace=*/0);  // NOLINT(concurrency-mt-unsafe): likewise.
    HistEvent event;
    history(history_.get(), &event, H_SETSIZE, kHistoryEntries);
    history(history_.get(), &event, H_SETUNIQUE, 1);
    history(history_.get(), &event, H_LOAD, historyFile_.c_str());

    editor_.reset(el_init("millrace", stdin, stdout, stderr));
    EditLine* editor = editor_.get();
    el_set(editor, EL_CLIENTDATA, this);
    el_set(editor, EL_EDITOR, "emacs");
    el_set(editor, EL_SIGNAL, 1);
    el_set(editor, EL_HIST, history, history_.get());
    el_set(editor, EL_PROMPT, +[](EditLine* self) { return of(self).prompt_.data(); });
    // While a line is edited, Ctrl-C is a key and not a signal.
    el_set(editor, EL_SETTY, "-d", "-isig", nullptr);
    el_set(
        editor, EL_ADDFN, "discard", "Discard the statement", +[](EditLine* self, int /*key*/) -> unsigned char {
            of(self).discarded_ = true;
            fmt::println("^C");
            return CC_EOF;
        });
    el_set(
        editor, EL_ADDFN, "complete", "Complete the word",
        +[](EditLine* self, int /*key*/) { return of(self).complete(); });
    for (const auto& [key, action] : {std::pair{"^C", "discard"},
                                      {"^I", "complete"},
                                      {"^R", "em-inc-search-prev"},
                                      {"^W", "ed-delete-prev-word"},
                                      {"\\e[3~", "ed-delete-next-char"}}) {
        el_set(editor, EL_BIND, key, action, nullptr);
    }
    el_source(editor, nullptr);
}

TerminalEditor& TerminalEditor::of(EditLine* editor) {
    void* self = nullptr;
    el_get(editor, EL_CLIENTDATA, &self);
    return *static_cast<TerminalEditor*>(self);
}

std::optional<LineEditor::Line> TerminalEditor::read(std::string prompt) {
    prompt_ = std::move(prompt);
    int count = 0;
    const char* text = el_gets(editor_.get(), &count);
    if (std::exchange(discarded_, false)) return Line{.discarded = true};
    if (text == nullptr) return std::nullopt;
    return Line{.text = std::string(absl::StripSuffix(text, "\n"))};
}

bool TerminalEditor::hasMore() const {
    // Only in the editor's mode does the terminal show a line that has not ended.
    el_set(editor_.get(), EL_PREP_TERM, 1);
    const bool isWaiting = isInputWaiting();
    el_set(editor_.get(), EL_PREP_TERM, 0);
    return isWaiting;
}

void TerminalEditor::remember(const std::string& entry) {
    HistEvent event;
    // Another shell may have added to the file.
    if (access(historyFile_.c_str(), W_OK) == 0) history(history_.get(), &event, H_CLEAR);
    history(history_.get(), &event, H_LOAD, historyFile_.c_str());
    history(history_.get(), &event, H_ENTER, entry.c_str());
    history(history_.get(), &event, H_SAVE, historyFile_.c_str());
}

unsigned char TerminalEditor::complete() {
    const LineInfo* line = el_line(editor_.get());
    const char* start = line->cursor;
    while (start != line->buffer && (absl::ascii_isalnum(start[-1]) || start[-1] == '_')) --start;
    const std::string begun(start, line->cursor);
    // A tab that indents, or that was pasted, is only space.
    if (begun.empty() || isInputWaiting()) return el_insertstr(editor_.get(), "    ") == 0 ? CC_REFRESH : CC_ERROR;

    const std::vector<std::string> words = complete_(begun);
    if (words.empty()) return CC_ERROR;
    if (const std::string common(commonStart(words)); words.size() == 1 || common.size() > begun.size()) {
        el_deletestr(editor_.get(), static_cast<int>(begun.size()));
        el_insertstr(editor_.get(), common.c_str());
        return CC_REFRESH;
    }
    fmt::println("\n{}{}", fmt::join(std::span(words).first(std::min(words.size(), kMostShown)), "  "),
                 words.size() > kMostShown ? "  ..." : "");
    return CC_REDISPLAY;
}

std::unique_ptr<LineEditor> makeEditor(std::string historyFile, LineEditor::Completer complete) {
    return std::make_unique<TerminalEditor>(std::move(historyFile), std::move(complete));
}

}  // namespace

extern "C" const LineEditor::Maker kMakeEditor = makeEditor;

}  // namespace millrace
