#pragma once

#include "columns/text/Digits.h"
#include "columns/text/Escaping.h"
#include "columns/text/ValueWriter.h"

// The kinds of form that ValueWriter puts together for a type.

namespace millrace::forms {

using FormPtr = std::shared_ptr<const ValueWriter::Form>;
using Out = PodVector<char>;
using Texts = ValueWriter::Texts;

template <class Write>
class LambdaForm final : public ValueWriter::Form {
public:
    explicit LambdaForm(Write write) : write_(std::move(write)) {}
    void write(const Column& column, size_t row, Out& out) const override { write_(column, row, out); }

private:
    Write write_;
};

/// Not a template, so that the many forms do not each instantiate a control block.
inline FormPtr share(std::unique_ptr<const ValueWriter::Form> form) { return form; }

template <class Write>
FormPtr form(Write write) {
    return share(std::unique_ptr<const ValueWriter::Form>(new LambdaForm<Write>(std::move(write))));
}

/// `write` takes a T and the output.
template <class T, class Write>
FormPtr fixedForm(Write write) {
    return form([write](const Column& column, size_t row, Out& out) { write(column.values<T>()[row], out); });
}

/// For a type whose text is never long. `Put` takes a T and where to write, as the functions of Digits.h do.
template <class T, class Put>
class ShortForm final : public ValueWriter::Form {
public:
    ShortForm(size_t longest, Put put) : longest_(longest), put_(put) {}

    void write(const Column& column, size_t row, Out& out) const override {
        digits::append(out, longest_, [&](char* at) { return put_(column.values<T>()[row], at); });
    }

    [[gnu::flatten]] Texts writeMany(const ColumnPtr& column) const override {
        PodVector<UInt64> offsets(column->size() + 1);
        Out chars((column->size() * longest_) + 1);
        // Copies, which no store of a character can be thought to change.
        const Put put = put_;
        char* const start = chars.data();
        char* at = start;
        UInt64* offset = offsets.data();
        *offset = 0;
        for (const T value : column->values<T>()) {
            at = put(value, at);
            *++offset = at - start;
        }
        chars.resize(at - start);
        return {.strings = Column::strings(std::move(offsets), std::move(chars))};
    }

private:
    size_t longest_;
    Put put_;
};

template <class T, class Put>
FormPtr shortForm(size_t longest, Put put) {
    return share(std::unique_ptr<const ValueWriter::Form>(new ShortForm<T, Put>(longest, put)));
}

/// Stands in for an Out in padded memory that is known to have room. It can stay in a register.
struct Cursor {
    char* at;

    char* extend(size_t bytes) { return std::exchange(at, at + bytes); }
    void push_back(char byte) { *at++ = byte; }  // NOLINT(readability-identifier-naming)
    void append(std::string_view text) { at = std::ranges::copy(text, at).out; }
};

/// Appends one of some flat texts, with its marks.
void appendText(const Texts& texts, size_t row, auto& out) {
    const std::string_view text = texts.strings->bytesAt(row);
    if (!texts.mark.empty()) out.push_back(texts.mark.front());
    // Both sides are padded.
    constexpr size_t kShort = 32;
    char* copy = out.extend(text.size());
    std::memcpy(copy, text.data(), kShort);
    if (text.size() > kShort) std::memcpy(copy, text.data(), text.size());
    if (!texts.mark.empty()) out.push_back(texts.mark.front());
}

/// `write` takes a row's number and the output.
template <class Write>
ColumnPtr writeRows(size_t rows, Write write) {
    PodVector<UInt64> offsets(rows + 1);
    Out chars;
    chars.reserve((rows + 1) * 16);
    offsets[0] = 0;
    for (size_t row = 0; row < rows; ++row) {
        write(row, chars);
        offsets[row + 1] = chars.size();
    }
    return Column::strings(std::move(offsets), std::move(chars));
}

inline void writeString(std::string_view text, TextStyle style, bool escapeSlashes, Out& out) {
    switch (style) {
        case TextStyle::Raw: return out.append(text);
        case TextStyle::Escaped: return writeEscaped(text, out);
        case TextStyle::Csv: return writeCsvString(text, out);
        case TextStyle::Quoted: return writeQuoted(text, out);
        case TextStyle::Json: return writeJsonString(text, out, escapeSlashes);
        case TextStyle::Xml: return writeXmlString(text, out);
        case TextStyle::Markdown: return writeMarkdownString(text, out);
    }
}

/// Of a String, a FixedString or a state.
class BytesForm final : public ValueWriter::Form {
public:
    BytesForm(TextStyle style, bool escapeSlashes, bool trimsZeros)
        : style_(style), escapeSlashes_(escapeSlashes), trimsZeros_(trimsZeros) {}

    void write(const Column& column, size_t row, Out& out) const override {
        const std::string_view text = column.bytesAt(row);
        writeString(trimsZeros_ ? text.substr(0, text.find_last_not_of('\0') + 1) : text, style_, escapeSlashes_, out);
    }

    Texts writeMany(const ColumnPtr& column) const override {
        if (column->layout() == Column::Layout::String) {
            const std::string_view all(column->chars() + column->offsets().front(),
                                       column->chars() + column->offsets().back());
            if (needsNoEscapes(all, style_)) return {.strings = column, .mark = quoteOf(style_)};
        }
        return Form::writeMany(column);
    }

private:
    TextStyle style_;
    bool escapeSlashes_;
    bool trimsZeros_;
};

/// For text that needs no escapes.
class QuotedForm final : public ValueWriter::Form {
public:
    QuotedForm(FormPtr inner, std::string_view mark) : inner_(std::move(inner)), mark_(mark) {}

    void write(const Column& column, size_t row, Out& out) const override {
        out.push_back(mark_.front());
        inner_->write(column, row, out);
        out.push_back(mark_.front());
    }
    Texts writeMany(const ColumnPtr& column) const override {
        return {.strings = inner_->writeMany(column).strings, .mark = mark_};
    }

private:
    FormPtr inner_;
    std::string_view mark_;
};

/// The text of another form, which has no marks, as a string.
class TextOfForm final : public ValueWriter::Form {
public:
    TextOfForm(FormPtr inner, TextStyle style, bool escapeSlashes)
        : inner_(std::move(inner)), style_(style), escapeSlashes_(escapeSlashes) {}

    void write(const Column& column, size_t row, Out& out) const override {
        Out text;
        inner_->write(column, row, text);
        writeString(std::string_view(text), style_, escapeSlashes_, out);
    }
    Texts writeMany(const ColumnPtr& column) const override {
        return BytesForm(style_, escapeSlashes_, false).writeMany(inner_->writeMany(column).strings);
    }

private:
    FormPtr inner_;
    TextStyle style_;
    bool escapeSlashes_;
};

class NullableForm final : public ValueWriter::Form {
public:
    /// `writesAny` says that `inner` cannot fail on what lies under a NULL.
    NullableForm(FormPtr inner, std::string null, bool writesAny)
        : inner_(std::move(inner)), null_(std::move(null)), writesAny_(writesAny) {}

    void write(const Column& column, size_t row, Out& out) const override {
        column.nulls()[row] != 0 ? out.append(null_) : inner_->write(*column.inner(), row, out);
    }
    Texts writeMany(const ColumnPtr& column) const override {
        const bool hasNulls = column->dataBuffer().view().substr(0, column->size()).contains('\1');
        if (hasNulls && !writesAny_) return Form::writeMany(column);
        Texts values = inner_->writeMany(column->inner());
        if (!hasNulls) return values;
        const Flags nulls = column->nulls();
        return {.strings = writeRows(nulls.size(), [&](size_t row, Out& out) {
                    nulls[row] != 0 ? out.append(null_) : appendText(values, row, out);
                })};
    }

private:
    FormPtr inner_;
    std::string null_;
    bool writesAny_;
};

/// What stands around and between the elements of a nested value.
struct Brackets {
    std::string open;
    std::string separator;
    std::string close;
};

void appendShort(std::string_view text, auto& out) {
    text.size() == 1 ? out.push_back(text.front()) : out.append(text);
}

/// Of an Array or a Map.
class ListForm final : public ValueWriter::Form {
public:
    ListForm(FormPtr element, Brackets brackets, std::string_view empty)
        : element_(std::move(element)), brackets_(std::move(brackets)), empty_(empty) {}

    void write(const Column& column, size_t row, Out& out) const override {
        writeList(column, row, out, [&](size_t each) { element_->write(*column.elements(), each, out); });
    }

    [[gnu::flatten]] Texts writeMany(const ColumnPtr& column) const override {
        if (column->elements()->size() == 0) return Form::writeMany(column);
        const Texts elements = element_->writeMany(column->elements());
        const size_t rows = column->size();
        const size_t aroundElement = brackets_.separator.size() + (2 * elements.mark.size());
        const size_t aroundRow = brackets_.open.size() + brackets_.close.size() + empty_.size();
        Out chars(elements.strings->byteSize() + (elements.strings->size() * aroundElement) + (rows * aroundRow));
        PodVector<UInt64> offsets(rows + 1);
        offsets[0] = 0;
        Cursor out{chars.data()};
        for (size_t row = 0; row < rows; ++row) {
            writeList(*column, row, out, [&](size_t each) { appendText(elements, each, out); });
            offsets[row + 1] = out.at - chars.data();
        }
        chars.resize(offsets.back());
        return {.strings = Column::strings(std::move(offsets), std::move(chars))};
    }

private:
    void writeList(const Column& column, size_t row, auto& out, const auto& writeElement) const {
        const size_t first = column.offsets()[row];
        const size_t end = column.offsets()[row + 1];
        if (first == end) return out.append(empty_);
        for (size_t each = first; each < end; ++each) {
            appendShort(each == first ? brackets_.open : brackets_.separator, out);
            writeElement(each);
        }
        appendShort(brackets_.close, out);
    }

    FormPtr element_;
    Brackets brackets_;
    std::string_view empty_;
};

}  // namespace millrace::forms
