#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <histedit.h>

namespace millrace {

/// Reads lines from the terminal, with editing, history and completion.
class LineEditor {
public:
    /// Gives the words that may take the place of one that has been begun.
    using Completer = std::function<std::vector<std::string>(std::string_view)>;

    LineEditor(std::string historyFile, Completer complete);
    LineEditor(const LineEditor&) = delete;
    LineEditor& operator=(const LineEditor&) = delete;

    struct Line {
        /// Without its line feed.
        std::string text;
        /// By Ctrl-C.
        bool discarded = false;
    };
    /// Nothing at the end of the input.
    std::optional<Line> read(std::string prompt);
    /// Whether more is waiting to be read, as when several lines were pasted.
    bool hasMore() const;
    /// Adds an entry to the history and its file.
    void remember(const std::string& entry);

private:
    static LineEditor& of(EditLine* editor);
    unsigned char complete();

    std::string historyFile_;
    Completer complete_;
    std::string prompt_;
    bool discarded_ = false;
    std::unique_ptr<History, void (*)(History*)> history_{history_init(), history_end};
    std::unique_ptr<EditLine, void (*)(EditLine*)> editor_{nullptr, el_end};
};

}  // namespace millrace
