#include "columns/text/NumberForms.h"

#include <charconv>

#include <fast_float/fast_float.h>

#include "columns/text/ScalarText.h"
#include "types/Decimal.h"

namespace millrace {
namespace {

bool isDigit(char letter) { return static_cast<UInt8>(letter - '0') <= 9; }

/// As a code or a telephone number is, which a number would not keep.
bool isPrefixed(std::string_view text) {
    if (text.starts_with('-')) text.remove_prefix(1);
    return text.starts_with('+') || (text.size() > 1 && text[0] == '0' && isDigit(text[1]));
}

/// Adds from one to eight padded digits to `number`, with no branch. Anything but a digit sets bits in `misfits`.
void addDigits(const char* digits, size_t count, UInt64& number, UInt64& misfits) {
    constexpr UInt64 kOnes = 0x0101010101010101;
    UInt64 word = 0;
    std::memcpy(&word, digits, sizeof(word));
    word = (word ^ ('0' * kOnes)) << (8 * (8 - count));
    misfits |= (word | (word + (6 * kOnes))) & (0xF0 * kOnes);
    word = ((word * 2561) >> 8) & 0x00FF00FF00FF00FF;
    word = ((word * 6553601) >> 16) & 0x0000FFFF0000FFFF;
    number = (number * 100'000'000) + ((word * 42949672960001) >> 32);
}

class IntegerForm final : public ValueReader::Form {
public:
    IntegerForm(size_t width, bool isSigned, bool exact)
        : width_(width),
          signed_(isSigned),
          exact_(exact),
          greatest_(~UInt128{0} >> (128 - (8 * width) + (isSigned ? 1 : 0))) {}

    bool read(std::string_view text, ColumnBuilder& out) const override {
        if (exact_ && isPrefixed(text)) return false;
        const bool negative = signed_ && text.starts_with('-');
        if (negative || text.starts_with('+')) text.remove_prefix(1);
        const std::optional<UInt128> magnitude = parseMagnitude(text);
        if (!magnitude || *magnitude > greatest_ + (negative ? 1 : 0)) return false;
        const UInt128 number = negative ? -*magnitude : *magnitude;
        std::memcpy(out.bytes().extend(width_), &number, sizeof(number));
        return true;
    }

    size_t readMany(std::span<const std::string_view> fields, ColumnBuilder& out) const override {
        size_t count = 0;
        while (count < fields.size()) {
            count += readPlain(fields.subspan(count), out.bytes());
            if (count == fields.size() || !read(fields[count], out)) break;
            ++count;
        }
        return count;
    }

private:
    static constexpr size_t kSafeDigits = std::numeric_limits<UInt64>::digits10;

    static std::optional<UInt128> parseMagnitude(std::string_view digits) {
        if (digits.empty() || digits.size() > kSafeDigits) [[unlikely]] {
            UInt128 wide = 0;
            const auto [stop, error] = std::from_chars(digits.begin(), digits.end(), wide);
            return error == std::errc() && stop == digits.end() ? std::optional(wide) : std::nullopt;
        }
        UInt64 magnitude = 0;
        for (const char digit : digits) {
            if (!isDigit(digit)) return std::nullopt;
            magnitude = (magnitude * 10) + (digit - '0');
        }
        return magnitude;
    }

    /// Stops at the first field that is not simply a number which fits.
    size_t readPlain(std::span<const std::string_view> fields, PodVector<char>& out) const {
        const size_t width = width_;
        const bool isSigned = signed_;
        const auto greatest = static_cast<UInt64>(std::min<UInt128>(greatest_, UINT64_MAX));
        out.reserve(out.size() + (fields.size() * width));
        char* const start = out.end();
        size_t count = 0;
        for (; count < fields.size() && !fields[count].empty(); ++count) {
            const size_t sign = isSigned && fields[count].front() == '-' ? 1 : 0;
            const char* digits = fields[count].data() + sign;
            const size_t size = fields[count].size() - sign;
            if (size - 1 >= kSafeDigits) break;
            UInt64 magnitude = 0;
            UInt64 misfits = static_cast<UInt64>(digits[0] == '0') & static_cast<UInt64>(size > 1);
            const size_t first = ((size - 1) % 8) + 1;
            addDigits(digits, first, magnitude, misfits);
            for (size_t at = first; at < size; at += 8) addDigits(digits + at, 8, magnitude, misfits);
            if (misfits != 0 || magnitude > greatest) break;
            const UInt128 number = (UInt128{magnitude} ^ -UInt128{sign}) + sign;
            std::memcpy(start + (count * width), &number, sizeof(number));
        }
        out.extend(count * width);
        return count;
    }

    size_t width_;
    bool signed_;
    bool exact_;
    UInt128 greatest_;
};

template <class T>
std::optional<T> parseReal(std::string_view text, bool mayOverflow) {
    if (text.starts_with('+')) text.remove_prefix(1);
    T number = 0;
    const auto [stop, error] = fast_float::from_chars(text.begin(), text.end(), number);
    const bool overflows = error == std::errc::result_out_of_range && std::isinf(number);
    return error != std::errc::invalid_argument && (mayOverflow || !overflows) && stop == text.end()
               ? std::optional(number)
               : std::nullopt;
}

/// Whether a number has more digits than a Float64 is printed with, or is an integer that one may not hold.
bool outgrowsFloat(std::string_view text, Float64 number) {
    using Limits = std::numeric_limits<Float64>;
    if (text.size() <= Limits::digits10 || text.contains('e') || text.contains('E')) return false;
    const bool whole = !text.contains('.');
    text = text.substr(0, text.find_last_not_of("0.") + 1);
    text.remove_prefix(std::min(text.find_first_not_of("-0."), text.size()));
    const auto digits = std::ranges::count_if(text, isDigit);
    return whole ? digits > Limits::digits10 && std::abs(number) >= 0x1p53 : digits > Limits::max_digits10;
}

template <class T>
class FloatForm final : public ValueReader::Form {
public:
    explicit FloatForm(const TextOptions& options) : mayOverflow_(options.floatsOverflow), exact_(options.exact) {}

    bool read(std::string_view text, ColumnBuilder& out) const override {
        const std::optional<T> number = parseReal<T>(text, mayOverflow_);
        if (!number || (exact_ && (isPrefixed(text) || outgrowsFloat(text, *number)))) return false;
        out.push(*number);
        return true;
    }

private:
    bool mayOverflow_;
    bool exact_;
};

class DecimalForm final : public ValueReader::Form {
public:
    DecimalForm(const DataType& type, bool exact)
        : scale_(type.scale()), precision_(type.precision()), width_(type.width()), exact_(exact) {}

    bool read(std::string_view text, ColumnBuilder& out) const override {
        const std::optional<Int128> unscaled = parseDecimal(text, scale_);
        if (!unscaled || !fitsPrecision(*unscaled, precision_) || (exact_ && changes(text))) return false;
        std::memcpy(out.bytes().extend(width_), &*unscaled, sizeof(Int128));
        return true;
    }

private:
    bool changes(std::string_view text) const {
        const size_t point = std::min(text.find('.'), text.size());
        return isPrefixed(text) || text.contains('e') || text.contains('E') ||
               text.find_last_not_of('0') + 1 > point + 1 + scale_;
    }

    unsigned scale_;
    unsigned precision_;
    size_t width_;
    bool exact_;
};

}  // namespace

ReaderForm numberForm(const DataType& type, const TextOptions& options) {
    if (type.is(TypeId::Float32)) return std::make_shared<FloatForm<Float32>>(options);
    if (type.is(TypeId::Float64)) return std::make_shared<FloatForm<Float64>>(options);
    if (type.isDecimal()) return std::make_shared<DecimalForm>(type, options.exact);
    return std::make_shared<IntegerForm>(type.width(), !type.isUnsigned(), options.exact);
}

std::optional<Float64> parseFloat(std::string_view text) { return parseReal<Float64>(text, true); }

}  // namespace millrace
