#pragma once

#include <array>
#include <charconv>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "base/Integers.h"

namespace millrace {

/// A regular expression of the RE2 library. That is in a module, since it brings thirty more libraries with it, which
/// would be half of start-up. Thread-safe.
class Re2 {
public:
    struct Options {
        bool dotMatchesLineBreak = false;
        bool ignoresCase = false;
        /// Not UTF-8.
        bool isLatin1 = false;
    };
    enum class Anchor : UInt8 { None, Start, Both };

    class Program {
    public:
        virtual ~Program() = default;
        virtual size_t groups() const = 0;
        virtual bool match(std::string_view text, size_t from, Anchor anchor,
                           std::span<std::string_view> pieces) const = 0;
    };
    /// What the re2 module exports.
    using Compiler = std::shared_ptr<const Program> (*)(std::string_view pattern, Options options);

    /// Fails with CANNOT_COMPILE_REGEXP.
    Re2(std::string_view pattern, Options options);
    explicit Re2(std::string_view pattern) : Re2(pattern, Options{}) {}

    /// Not counting the whole match.
    size_t groups() const { return program_->groups(); }

    /// Fills `pieces` with the whole match and the groups after it. One that took no part has a null address.
    bool match(std::string_view text, size_t from, Anchor anchor, std::span<std::string_view> pieces = {}) const {
        return program_->match(text, from, anchor, pieces);
    }
    bool occursIn(std::string_view text) const { return match(text, 0, Anchor::None); }

    /// Removes a match from the start of the text, and stores its first groups in views, integers or optional integers.
    /// False if there is none, or a group does not fit.
    template <class... Groups>
    bool consume(std::string_view& text, Groups&... groups) const {
        std::array<std::string_view, 1 + sizeof...(Groups)> pieces;
        [[maybe_unused]] size_t index = 0;
        if (!match(text, 0, Anchor::Start, pieces) || !(store(pieces[++index], groups) && ...)) return false;
        text.remove_prefix(pieces[0].size());
        return true;
    }

private:
    static bool store(std::string_view piece, std::string_view& out) {
        out = piece;
        return true;
    }
    template <std::integral T>
    static bool store(std::string_view piece, T& out) {
        return std::from_chars(piece.begin(), piece.end(), out).ec == std::errc();
    }
    template <class T>
    static bool store(std::string_view piece, std::optional<T>& out) {
        out.reset();
        return piece.data() == nullptr || store(piece, out.emplace());
    }

    std::shared_ptr<const Program> program_;
};

}  // namespace millrace
