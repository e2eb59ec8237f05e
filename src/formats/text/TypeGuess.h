#pragma once

#include <map>

#include "base/Settings.h"
#include "columns/Header.h"

namespace millrace {

/// How much of an input inference looks at, and which types it may choose.
struct InferenceOptions {
    explicit InferenceOptions(const Settings& settings);

    size_t maxRows;
    size_t maxBytes;
    bool integers;
    bool dates;
    bool dateTimes;
};

/// Finds a type for the values of a column in any text format: one that holds every value shown to it unchanged, which
/// is String if nothing else does. A value that is NULL is just not shown.
class TypeGuess {
public:
    /// Text with no quotes around it: a number, a boolean, a date or other text.
    void addBare(std::string_view text);
    /// Text that had quotes: a date or other text.
    void addQuoted(std::string_view text);
    /// A padded JSON value.
    void addJson(std::string_view json, size_t depth = 0);

    /// An array, tuple or map as SQL spells it. Anything else is text.
    void addLiteral(std::string_view text);

    /// Once true, it stays so.
    bool isText() const { return (kinds_ & kText) != 0; }
    /// Nullable wherever a type can be.
    DataType type(const InferenceOptions& options) const;

    /// The guess for a member of an object, or for a column of a row.
    TypeGuess& member(std::string_view name);
    /// The members, in the order of their first appearance.
    Header columns(const InferenceOptions& options) const;

private:
    // clang-format off
    enum Kind : UInt16 {
        kText = 1, kBool = 2, kInteger = 4, kFraction = 8, kExponent = 16,
        kDate = 32, kTime = 64, kSubsecond = 128,
        kArray = 256, kObject = 512, kTuple = 1024, kMap = 2048,
        kQuotedKinds = kText | kDate | kTime | kSubsecond,
    };
    // clang-format on

    bool addNumber(std::string_view text, bool bareExponents);
    bool addDate(std::string_view text);
    bool readLiteral(std::string_view& text, size_t depth);
    bool readItems(std::string_view& text, Kind kind, char close, size_t depth);
    TypeGuess& grownPart(size_t index);

    DataType numberType(const InferenceOptions& options) const;
    DataType dateType(const InferenceOptions& options) const;
    DataType nestedType(const InferenceOptions& options) const;

    UInt16 kinds_ = 0;

    bool negative_ = false;
    UInt128 greatestInteger_ = 0;
    size_t wholeDigits_ = 0;
    size_t fractionDigits_ = 0;
    size_t significantDigits_ = 0;

    int firstYear_ = 9999;
    int lastYear_ = 0;

    std::vector<TypeGuess> parts_;
    std::vector<std::string> names_;
    std::map<std::string, size_t, std::less<>> positions_;
    /// Members mostly come in the same order, so this is likely the next.
    size_t nextMember_ = 0;
};

/// For a value that the type inferred from the rows before it cannot hold.
[[noreturn]] void failBeyondSample(std::string_view text, const DataType& type);

}  // namespace millrace
