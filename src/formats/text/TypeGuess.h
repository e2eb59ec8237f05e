#pragma once

#include <map>

#include "base/Settings.h"
#include "columns/Header.h"
#include "columns/text/TextOptions.h"

namespace millrace {

/// Fails for more columns than a text input may have.
void checkTextColumns(size_t columns);

/// How much of an input inference looks at, and which types it may choose.
struct InferenceOptions {
    explicit InferenceOptions(const Settings& settings);

    /// Of a column that the input does not name.
    std::string columnName(size_t position) const;

    size_t maxRows;
    size_t maxBytes;
    bool integers;
    /// `12e45` is a number, and not a hexadecimal id.
    bool bareExponents;
    bool dates;
    bool dateTimes;
    bool onlyDateTime64;
    bool objectsAsTuples;
    /// Otherwise a type is Nullable only if a NULL was seen.
    bool alwaysNullable;
    /// Nothing if only ISO 8601's local times are dates.
    std::optional<DateOrder> dateOrder;
    std::vector<std::string> columnNames;
};

/// What the settings say of dates in an input. Unless the user has set `date_time_input_format`, the order is Unknown.
std::optional<DateOrder> dateOrderOf(const Settings& settings);

/// Finds a type for the values of a column in any text format: one that holds every value shown to it unchanged, which
/// is String if nothing else does.
class TypeGuess {
public:
    void addNull() { hasNull_ = true; }
    /// Text with no quotes around it: a number, a boolean, a date or other text.
    void addBare(std::string_view text);
    /// Text that had quotes: a date or other text.
    void addQuoted(std::string_view text);
    /// Text that had quotes, which may also be a number.
    void addQuotedNumber(std::string_view text);
    /// A padded JSON value.
    void addJson(std::string_view json, bool numbersInStrings, size_t depth = 0);

    /// An array, tuple or map as SQL spells it. Anything else is text.
    void addLiteral(std::string_view text);

    /// Once true, it stays so.
    bool isText() const { return (kinds_ & kText) != 0; }
    /// Whether it has seen a value, and no text.
    bool isTyped() const { return kinds_ != 0 && !isText(); }
    DataType type(const InferenceOptions& options) const;

    /// The guess for a member of an object, or for a column of a row.
    TypeGuess& member(std::string_view name);
    /// For rows whose members go by position. A name may repeat.
    static TypeGuess ofColumns(std::vector<std::string> names);
    /// The position is that of a column, or the next one, which the options then name.
    TypeGuess& member(size_t position, const InferenceOptions& options);
    /// The members, in that order. What the dates of one show of the order of day and month holds for all.
    Header columns(InferenceOptions options) const;

    /// What is known of the dates at any depth.
    struct Dates {
        /// The columns and elements that hold them.
        size_t places = 0;
        bool ambiguous = false;
        bool dayFirst = false;
        bool monthFirst = false;

        DateOrder order() const;
    };
    Dates dates() const;

private:
    // clang-format off
    enum Kind : UInt16 {
        kText = 1, kBool = 2, kInteger = 4, kFraction = 8, kExponent = 16,
        kDate = 32, kTime = 64, kSubsecond = 128,
        kArray = 256, kObject = 512, kTuple = 1024, kMap = 2048, kBareExponent = 4096,
        kDateKinds = kDate | kTime | kSubsecond, kQuotedKinds = kText | kDateKinds,
    };
    // clang-format on

    bool addNumber(std::string_view text, bool bareExponents);
    bool addDate(std::string_view text);
    bool readLiteral(std::string_view& text, size_t depth);
    bool readItems(std::string_view& text, Kind kind, char close, size_t depth);
    TypeGuess& grownPart(size_t index);

    DataType scalarType(const InferenceOptions& options) const;
    DataType numberType(const InferenceOptions& options) const;
    DataType dateType(const InferenceOptions& options) const;
    DataType nestedType(const InferenceOptions& options) const;

    UInt16 kinds_ = 0;
    bool hasNull_ = false;

    bool negative_ = false;
    UInt128 greatestInteger_ = 0;
    size_t wholeDigits_ = 0;
    size_t fractionDigits_ = 0;
    size_t significantDigits_ = 0;

    int firstYear_ = 9999;
    int lastYear_ = 0;
    bool onlyIsoLocalTimes_ = true;
    Dates dates_;

    std::vector<TypeGuess> parts_;
    std::vector<std::string> names_;
    std::map<std::string, size_t, std::less<>> positions_;
    /// Members mostly come in the same order, so this is likely the next.
    size_t nextMember_ = 0;
};

}  // namespace millrace
