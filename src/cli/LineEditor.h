#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace millrace {

/// Reads lines from the terminal, with editing, history and completion.
class LineEditor {
public:
    /// Gives the words that may take the place of one that has been begun.
    using Completer = std::function<std::vector<std::string>(std::string_view)>;
    /// What the editor module exports.
    using Maker = std::unique_ptr<LineEditor> (*)(std::string historyFile, Completer complete);

    virtual ~LineEditor() = default;

    struct Line {
        /// Without its line feed.
        std::string text;
        /// By Ctrl-C.
        bool discarded = false;
    };
    /// Nothing at the end of the input.
    virtual std::optional<Line> read(std::string prompt) = 0;
    /// Whether more is waiting to be read, as when several lines were pasted.
    virtual bool hasMore() const = 0;
    /// Adds an entry to the history and its file.
    virtual void remember(const std::string& entry) = 0;
};

}  // namespace millrace
