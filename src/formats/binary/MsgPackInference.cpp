#include "formats/binary/MsgPackInference.h"

#include "formats/binary/MsgPackToken.h"
#include "formats/binary/rows/RowInput.h"

namespace millrace {
namespace {

using Kind = MsgPackToken::Kind;

/// What the values seen so far in one place have been.
class Guess {
public:
    void add(ByteReader& in, size_t depth) {
        if (depth > kMaxNesting) fail(ErrorCode::TOO_DEEP_RECURSION, "Values nest over {} deep", kMaxNesting);
        const MsgPackToken token = MsgPackToken::read(in);
        if (token.kind == Kind::Nil) return;
        if (token.kind == Kind::Extension && !token.isUuid())
            fail(ErrorCode::ILLEGAL_COLUMN, "{} has no type", token.describe());
        kinds_ |= bit(token.kind);
        isHuge_ |= token.kind == Kind::Unsigned && token.number > INT64_MAX;
        isNegative_ |= token.kind == Kind::Signed && token.number > INT64_MAX;
        if (token.kind == Kind::Array) addArray(in, token.number, depth);
        if (token.kind != Kind::Map) return;
        entry_.resize(2);
        for (UInt64 i = 0; i < token.valuesInside(); ++i) entry_[i % 2].add(in, depth + 1);
    }

    /// Nothing if the values have none in common.
    std::optional<DataType> type(size_t depth) const {
        if (kinds_ == bit(Kind::Array)) return arrayType(depth);
        if (kinds_ != bit(Kind::Map))
            return scalarType().transform([](const DataType& type) { return type.nullable(); });
        const std::optional<DataType> key = entry_[0].type(depth + 1);
        const std::optional<DataType> value = entry_[1].type(depth + 1);
        return key && value ? std::optional(DataType::map(key->nullable(false), *value)) : std::nullopt;
    }

private:
    /// Longer arrays are never tuples.
    static constexpr size_t kMaxPositions = 256;
    /// Each level at which an array may be a tuple doubles the work.
    static constexpr size_t kDeepestTuple = 6;

    static constexpr unsigned bit(Kind kind) { return 1U << std::to_underlying(kind); }
    bool hasOnly(unsigned kinds) const { return (kinds_ & ~kinds) == 0; }

    void addArray(ByteReader& in, UInt64 count, size_t depth) {
        isRagged_ |= count > kMaxPositions || (!positions_.empty() && positions_.size() != count) || count == 0;
        for (UInt64 i = 0; i < count; ++i) {
            const size_t position = std::min<size_t>(i, kMaxPositions - 1);
            if (position == positions_.size()) positions_.emplace_back();
            positions_[position].add(in, depth + 1);
        }
    }

    void merge(const Guess& other) {
        kinds_ |= other.kinds_;
        isHuge_ |= other.isHuge_;
        isNegative_ |= other.isNegative_;
        isRagged_ |= other.isRagged_ ||
                     (!positions_.empty() && !other.positions_.empty() && positions_.size() != other.positions_.size());
        for (const auto parts : {&Guess::positions_, &Guess::entry_}) {
            (this->*parts).resize(std::max((this->*parts).size(), (other.*parts).size()));
            for (size_t i = 0; i < (other.*parts).size(); ++i) (this->*parts)[i].merge((other.*parts)[i]);
        }
    }

    std::optional<DataType> arrayType(size_t depth) const {
        if (positions_.size() == 1) return positions_[0].type(depth + 1).transform(DataType::array);
        Guess element;
        for (const Guess& position : positions_) element.merge(position);
        if (const std::optional<DataType> common = element.type(depth + 1)) return DataType::array(*common);
        DataTypes types;
        for (const Guess& position : positions_) {
            const std::optional<DataType> type =
                isRagged_ || depth > kDeepestTuple ? std::nullopt : position.type(depth + 1);
            if (!type) return std::nullopt;
            types.push_back(*type);
        }
        return DataType::tuple(std::move(types));
    }

    std::optional<DataType> scalarType() const {
        constexpr unsigned kIntegers = bit(Kind::Boolean) | bit(Kind::Unsigned) | bit(Kind::Signed);
        if (hasOnly(bit(Kind::Text) | bit(Kind::Binary))) return TypeId::String;
        if (hasOnly(bit(Kind::Extension))) return TypeId::UUID;
        if (hasOnly(bit(Kind::Boolean))) return TypeId::UInt8;
        if (hasOnly(bit(Kind::Float32))) return TypeId::Float32;
        if (hasOnly(kIntegers) && !isHuge_) return TypeId::Int64;
        if (hasOnly(kIntegers)) return isNegative_ ? TypeId::Int128 : TypeId::UInt64;
        if (hasOnly(kIntegers | bit(Kind::Float32) | bit(Kind::Float64))) return TypeId::Float64;
        return std::nullopt;
    }

    unsigned kinds_ = 0;
    bool isHuge_ = false;
    bool isNegative_ = false;
    /// The arrays differ in length.
    bool isRagged_ = false;
    std::vector<Guess> positions_;
    /// The keys and the values of maps.
    std::vector<Guess> entry_;
};

}  // namespace

Header inferMsgPackColumns(const ByteSourcePtr& source, const Settings& settings) {
    const size_t count = settings.number("input_format_msgpack_number_of_columns");
    if (count == 0) {
        fail(ErrorCode::CANNOT_EXTRACT_TABLE_STRUCTURE,
             "MsgPack does not mark the ends of rows: give the structure, or input_format_msgpack_number_of_columns");
    }
    const size_t maxRows = settings.number("input_format_max_rows_to_read_for_schema_inference");
    const size_t maxBytes = settings.number("input_format_max_bytes_to_read_for_schema_inference");
    const ByteSourcePtr ahead = lookAhead(source);
    std::vector<Guess> guesses;
    for (size_t rows = 0, bytes = 0; rows < maxRows && bytes <= maxBytes;) {
        const RowRun run = cutRows(*ahead, [count](ByteReader& in) { MsgPackToken::skip(in, count); });
        if (run.rows == 0) break;
        guesses.resize(count);
        bytes += run.bytes.size();
        for (ByteReader in{std::string_view(run.bytes)}; !in.atEnd() && rows < maxRows; ++rows) {
            for (Guess& guess : guesses) guess.add(in, 0);
        }
    }
    Header header;
    for (const Guess& guess : guesses) {
        const std::string name = fmt::format("c{}", header.size() + 1);
        const std::optional<DataType> type = guess.type(0);
        if (!type) fail(ErrorCode::CANNOT_EXTRACT_TABLE_STRUCTURE, "The values of {} have no type in common", name);
        header.push_back({.name = name, .type = *type});
    }
    return header;
}

}  // namespace millrace
