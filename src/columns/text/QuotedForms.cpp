#include "columns/text/QuotedForms.h"

#include <functional>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include "columns/text/Escaping.h"

namespace millrace {
namespace {

/// Reads the value at the start of the text. After a failure, both text and builder may be anywhere within it.
using Parse = std::function<bool(std::string_view&, ColumnBuilder&)>;

class QuotedForm final : public ValueReader::Form {
public:
    explicit QuotedForm(Parse parse) : parse_(std::move(parse)) {}

    bool read(std::string_view field, ColumnBuilder& out) const override {
        const size_t rows = out.size();
        if (parse_(field, out) && absl::StripLeadingAsciiWhitespace(field).empty()) return true;
        out.truncate(rows);
        return false;
    }

    bool readPrefix(std::string_view& text, ColumnBuilder& out) const override {
        const size_t rows = out.size();
        std::string_view rest = absl::StripLeadingAsciiWhitespace(text);
        if (!parse_(rest, out)) {
            out.truncate(rows);
            return false;
        }
        text = rest;
        return true;
    }

private:
    Parse parse_;
};

ReaderForm form(Parse parse) { return std::make_shared<QuotedForm>(std::move(parse)); }

bool skip(std::string_view& text, char mark) {
    text = absl::StripLeadingAsciiWhitespace(text);
    if (!text.starts_with(mark)) return false;
    text.remove_prefix(1);
    return true;
}

std::string_view leadingWord(std::string_view text) {
    const auto ends = [](char c) { return !absl::ascii_isalnum(c) && c != '.' && c != '-' && c != '+' && c != '_'; };
    return {text.begin(), std::ranges::find_if(text, ends)};
}

bool readString(std::string_view& text, const ValueReader::Form& inner, ColumnBuilder& out) {
    const char mark = text.front();
    bool escaped = false;
    for (size_t at = 1; at < text.size(); ++at) {
        if (text[at] == '\\' || (text[at] == mark && text.substr(at + 1).starts_with(mark))) {
            escaped = true;
            ++at;
        } else if (text[at] == mark) {
            const std::string_view contents = text.substr(1, at - 1);
            text.remove_prefix(at + 1);
            if (!escaped) return inner.read(contents, out);
            PodVector<char> plain;
            unescape(contents, plain, mark);
            return inner.read({plain.data(), plain.size()}, out);
        }
    }
    return false;
}

ReaderForm list(char open, ReaderForm element, char close) {
    return form([=, element = std::move(element)](std::string_view& text, ColumnBuilder& out) {
        if (!skip(text, open)) return false;
        for (bool more = true; !skip(text, close); more = skip(text, ',')) {
            if (!more || !element->readPrefix(text, out.child())) return false;
        }
        out.endArray();
        return true;
    });
}

}  // namespace

ReaderForm quotedScalar(ReaderForm quoted, ReaderForm bare) {
    return form([quoted = std::move(quoted), bare = std::move(bare)](std::string_view& text, ColumnBuilder& out) {
        if (text.starts_with('\'') || text.starts_with('"')) return readString(text, *quoted, out);
        const std::string_view word = leadingWord(text);
        text.remove_prefix(word.size());
        return bare && bare->read(word, out);
    });
}

ReaderForm quotedNullable(ReaderForm inner) {
    return form([inner = std::move(inner)](std::string_view& text, ColumnBuilder& out) {
        constexpr std::string_view kNull = "NULL";
        if (!absl::EqualsIgnoreCase(leadingWord(text.substr(0, kNull.size() + 1)), kNull)) {
            return inner->readPrefix(text, out.pushNotNull());
        }
        text.remove_prefix(kNull.size());
        out.pushNull();
        return true;
    });
}

ReaderForm quotedArray(ReaderForm element) { return list('[', std::move(element), ']'); }

ReaderForm quotedTuple(std::vector<ReaderForm> elements) {
    return form([elements = std::move(elements)](std::string_view& text, ColumnBuilder& out) {
        if (!skip(text, '(')) return false;
        for (size_t i = 0; i < elements.size(); ++i) {
            if ((i > 0 && !skip(text, ',')) || !elements[i]->readPrefix(text, out.child(i))) return false;
        }
        skip(text, ',');
        out.endTuple();
        return skip(text, ')');
    });
}

ReaderForm quotedMap(ReaderForm key, ReaderForm value) {
    const auto entry = [key = std::move(key), value = std::move(value)](std::string_view& text, ColumnBuilder& out) {
        if (!key->readPrefix(text, out.child(0)) || !skip(text, ':') || !value->readPrefix(text, out.child(1))) {
            return false;
        }
        out.endTuple();
        return true;
    };
    return list('{', form(entry), '}');
}

}  // namespace millrace
