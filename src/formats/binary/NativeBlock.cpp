#include "formats/binary/NativeBlock.h"

#include "columns/BinaryForm.h"
#include "columns/ColumnOperations.h"
#include "columns/PaddedCopy.h"
#include "columns/hash/KeyTable.h"
#include "formats/binary/BinaryInput.h"
#include "types/Dispatch.h"
#include "types/TypeNames.h"

namespace millrace {
namespace {

constexpr UInt64 kRevisionWithSerializationKinds = 54454;
constexpr size_t kMaxRows = size_t{1} << 31;

/// The numbered fields that the protocol puts before a block.
enum InfoField : UInt8 { kEndOfInfo, kIsOverflows, kBucket };

// A LowCardinality column is a dictionary and codes, after a word whose low byte is the logarithm of a code's width.
constexpr UInt64 kDictionaryVersion = 1;
constexpr UInt64 kSharesDictionary = 1 << 8;
constexpr UInt64 kBringsDictionary = 1 << 9;
constexpr UInt64 kRenewsDictionary = 1 << 10;

void checkRows(size_t rows) {
    if (rows > kMaxRows) fail(ErrorCode::TOO_LARGE_ARRAY_SIZE, "A Native column cannot have {} values", rows);
}

size_t codeWidth(UInt64 layout) {
    if ((layout & (kSharesDictionary | kBringsDictionary)) != kBringsDictionary || layout % 256 > 3) {
        fail(ErrorCode::INCORRECT_DATA, "A LowCardinality column has the unknown layout {:#x}", layout);
    }
    return size_t{1} << (layout % 256);
}

/// Calls `visit` with each of the strings at the start of `bytes`, up to `count`, that is short and whole. Returns the
/// bytes that they take, and leaves in `count` how many strings remain.
size_t forShortStrings(std::string_view bytes, size_t& count, const auto& visit) {
    size_t at = 0;
    for (; count != 0 && at < bytes.size(); --count) {
        const auto length = static_cast<UInt8>(bytes[at]);
        if (length >= 0x80 || at + length >= bytes.size()) break;
        visit(std::string_view(&bytes[at] + 1, length));
        at += 1 + length;
    }
    return at;
}

size_t countDictionaries(const DataType& type) {
    if (type.isLowCardinality()) return 1;
    size_t count = 0;
    if (type.physical() < Physical::Array) return count;
    for (const DataType& child : type.children()) count += countDictionaries(child);
    return count;
}

class ColumnWriter {
public:
    explicit ColumnWriter(PodVector<char>& out) : bytes_(out), out_(out) {}

    void write(const ColumnPtr& column, const DataType& type) {
        if (column->size() == 0) return;
        type.isLowCardinality() ? writeDictionary(column, type) : writeFlat(*flatten(column), type);
    }

private:
    void writeFlat(const Column& column, const DataType& type) {
        const size_t rows = column.size();
        if (column.isNullable()) {
            out_.writeBytes({column.chars(), rows});
            write(column.inner(), type.nullable(false));
        } else if (type.isNothing() || (type.isTuple() && type.children().empty())) {
            bytes_.resize(bytes_.size() + rows, '0');
        } else if (type.isTuple()) {
            for (size_t i = 0; i < type.children().size(); ++i) write(column.children()[i], type.children()[i]);
        } else if (type.physical() == Physical::Array) {
            out_.writeBytes(column.offsetsBuffer().view().substr(sizeof(UInt64), rows * sizeof(UInt64)));
            write(column.elements(), type.element());
        } else if (type.physical() == Physical::String) {
            for (size_t row = 0; row < rows; ++row) {
                out_.writeVarint(column.bytesAt(row).size());
                appendPadded(bytes_, column.bytesAt(row));
            }
        } else {
            out_.writeBytes({column.chars(), rows * column.width()});
        }
    }

    /// Of a Nullable column, the first entry stands for NULL.
    void writeDictionary(const ColumnPtr& column, const DataType& type) {
        KeyTable distinct({type.bare()});
        const Rows ids = distinct.insert({removeNullable(column)}, column->size());
        const UInt32 first = type.isNullable() ? 1 : 0;
        const size_t entries = first + distinct.size();
        const size_t width = std::bit_ceil(divideRoundingUp(std::bit_width(entries), 8));
        out_.write<UInt64>(kBringsDictionary | kRenewsDictionary | std::countr_zero(width));
        out_.write<UInt64>(entries);
        write(defaultColumn(type.bare(), first), type.bare());
        write(distinct.allKeys().front(), type.bare());
        out_.write<UInt64>(ids.size());
        char* codes = bytes_.extend(ids.size() * width);
        for (size_t row = 0; row < ids.size(); ++row) {
            const UInt32 code = first != 0 && column->isNullAt(row) ? 0 : first + ids[row];
            // Each copy runs on into the next code, or the padding.
            std::memcpy(codes + (row * width), &code, sizeof(code));
        }
    }

    PodVector<char>& bytes_;
    ByteWriter out_;
};

class ColumnReader {
public:
    explicit ColumnReader(BinaryInput& in) : in_(in) {}

    ColumnPtr read(const DataType& type, size_t rows) {
        checkRows(rows);
        if (rows == 0) return ColumnBuilder(type).finish();
        if (type.isLowCardinality()) return readDictionary(type, rows);
        if (type.isNullable()) {
            const Buffer nulls = readFlags(rows);
            return Column::nullable(read(type.nullable(false), rows), nulls);
        }
        if (type.is(TypeId::Bool)) return Column::fixed(readFlags(rows), 1);
        if (type.isNothing() || (type.isTuple() && type.children().empty())) {
            in_.bytes(rows);
            return flatten(defaultColumn(type, rows));
        }
        switch (type.physical()) {
            case Physical::String: return readStrings(rows);
            case Physical::Array: return readArrays(type, rows);
            case Physical::Tuple: {
                Columns elements;
                for (const DataType& child : type.children()) elements.push_back(read(child, rows));
                return Column::tuple(std::move(elements), rows);
            }
            default: return Column::fixed(in_.copyOf(rows * type.width()), type.width());
        }
    }

private:
    Buffer readFlags(size_t rows) {
        PodVector<char> flags = in_.copyOf(rows);
        for (char& flag : flags) flag = flag != 0 ? 1 : 0;
        return flags;
    }

    ColumnPtr readStrings(size_t rows) {
        ColumnBuilder strings(TypeId::String);
        strings.reserve(std::min(rows, kChunkRows * 8));
        const auto add = [&](std::string_view text) {
            appendPadded(strings.bytes(), text);
            strings.endString();
        };
        for (size_t left = rows; left != 0; --left) {
            in_.bytes(forShortStrings(in_.held(), left, add));
            if (left == 0) break;
            add(in_.string());
        }
        return strings.finish();
    }

    ColumnPtr readArrays(const DataType& type, size_t rows) {
        const std::string_view ends = in_.bytes(rows * sizeof(UInt64));
        PodVector<UInt64> offsets(rows + 1, 0);
        std::memcpy(&offsets[1], ends.data(), ends.size());
        if (!std::ranges::is_sorted(offsets)) fail(ErrorCode::INCORRECT_DATA, "The offsets of an array fall");
        const ColumnPtr elements = read(type.element(), offsets.back());
        return Column::array(std::move(offsets), elements);
    }

    ColumnPtr readDictionary(const DataType& type, size_t rows) {
        const size_t width = codeWidth(in_.number<UInt64>());
        ColumnPtr dictionary = read(type.bare(), in_.number<UInt64>());
        if (in_.number<UInt64>() != rows)
            fail(ErrorCode::INCORRECT_DATA, "A LowCardinality column has other rows than its block");
        const std::string_view stored = in_.bytes(rows * width);
        PodVector<UInt32> codes(rows);
        const UInt64 greatest = dispatchWidth(width, [&]<class T>() {
            T most = 0;
            for (size_t row = 0; row < rows; ++row) {
                T code = 0;
                std::memcpy(&code, stored.data() + (row * sizeof(T)), sizeof(T));
                most = std::max(most, code);
                codes[row] = static_cast<UInt32>(code);
            }
            return static_cast<UInt64>(most);
        });
        if (greatest >= dictionary->size()) fail(ErrorCode::INCORRECT_DATA, "A code lies outside its dictionary");
        if (type.isNullable()) {
            PodVector<UInt8> nulls(dictionary->size(), 0);
            nulls[0] = 1;
            dictionary = Column::nullable(dictionary, std::move(nulls));
        }
        return Column::coded(std::move(codes), dictionary);
    }

    BinaryInput& in_;
};

/// Reads a block into memory of its own, looking at no more of it than its length depends on.
class BlockCutter {
public:
    explicit BlockCutter(ByteSourcePtr source) : source_(std::move(source)) {}

    std::optional<PendingBlock> operator()() {
        if (ahead(1).empty()) return std::nullopt;
        const size_t count = varint();
        const size_t rows = varint();
        for (size_t i = 0; i < count; ++i) {
            take(varint());
            const DataType type = parseType(take(varint()));
            if (rows != 0) take(countDictionaries(type) * sizeof(kDictionaryVersion));
            skip(type, rows);
        }
        PodVector<char> block = std::exchange(bytes_, {});
        bytes_.reserve(std::min<size_t>(at_ * 9 / 8, kGreatestStep) + kLookAhead);
        bytes_.append(std::string_view(block).substr(at_));
        block.resize(std::exchange(at_, 0));
        const auto decode = [whole = bufferSource(std::move(block), source_->name())] {
            return readNativeBlock(*whole, 0);
        };
        return PendingBlock{.rows = rows, .decode = decode};
    }

private:
    static constexpr size_t kLookAhead = 64 << 10;
    static constexpr size_t kGreatestStep = 16 << 20;

    /// The bytes not yet passed, which are `count` or more unless the input ends first.
    std::string_view ahead(size_t count) {
        while (bytes_.size() - at_ < count) {
            const size_t held = bytes_.size();
            // What is read past the end of the block has to be copied, so it is less for a small one.
            const size_t step = std::clamp(count - (held - at_), std::min(held + 64, kLookAhead), kGreatestStep);
            bytes_.resize(held + source_->read({bytes_.extend(step), step}));
            if (bytes_.size() < held + step) break;
        }
        return std::string_view(bytes_).substr(at_);
    }

    std::string_view take(size_t count) {
        const std::string_view taken = ByteReader(ahead(count)).readBytes(count);
        at_ += count;
        return taken;
    }

    UInt64 word() { return ByteReader(take(sizeof(UInt64))).read<UInt64>(); }

    UInt64 varint() {
        ByteReader in(ahead(10));
        const UInt64 number = in.readVarint();
        at_ = bytes_.size() - in.rest().size();
        return number;
    }

    void skip(const DataType& type, size_t rows) {
        checkRows(rows);
        if (rows == 0) return;
        if (type.isLowCardinality()) {
            const size_t width = codeWidth(word());
            skip(type.bare(), word());
            take(sizeof(UInt64) + (rows * width));
        } else if (type.isNullable()) {
            take(rows);
            skip(type.nullable(false), rows);
        } else if (type.physical() == Physical::String) {
            for (size_t left = rows; left != 0; --left) {
                at_ += forShortStrings(ahead(0), left, [](std::string_view /*text*/) {});
                if (left == 0) break;
                take(varint());
            }
        } else if (type.physical() == Physical::Array) {
            take((rows - 1) * sizeof(UInt64));
            skip(type.element(), word());
        } else if (type.isTuple() && !type.children().empty()) {
            for (const DataType& child : type.children()) skip(child, rows);
        } else {
            take(rows * std::max<size_t>(type.width(), 1));
        }
    }

    ByteSourcePtr source_;
    /// From the start of the block.
    PodVector<char> bytes_;
    size_t at_ = 0;
};

void skipBlockInfo(BinaryInput& in) {
    for (UInt64 field = in.varint(); field != kEndOfInfo; field = in.varint()) {
        if (field > kBucket) fail(ErrorCode::INCORRECT_DATA, "A block's header has the unknown field {}", field);
        in.bytes(field == kBucket ? sizeof(Int32) : 1);
    }
}

}  // namespace

void writeNativeBlock(const Header& header, const Chunk& chunk, UInt64 revision, PodVector<char>& out) {
    ByteWriter writer(out);
    if (revision != 0) {
        writer.write(kIsOverflows);
        writer.write(false);
        writer.write(kBucket);
        writer.write(Int32{-1});
        writer.write(kEndOfInfo);
    }
    writer.writeVarint(header.size());
    writer.writeVarint(chunk.rows());
    for (size_t i = 0; i < header.size(); ++i) {
        const DataType& type = header[i].type;
        writer.writeString(header[i].name);
        writer.writeString(type.name());
        if (revision >= kRevisionWithSerializationKinds) writer.write(false);
        if (chunk.rows() == 0) continue;
        for (size_t count = countDictionaries(type); count != 0; --count) writer.write(kDictionaryVersion);
        ColumnWriter(out).write(chunk[i], type);
    }
}

Block readNativeBlock(ByteSource& source, UInt64 revision) {
    BinaryInput in(source);
    if (revision != 0) skipBlockInfo(in);
    const size_t count = in.varint();
    const size_t rows = in.varint();
    if (count == 0 && rows != 0) fail(ErrorCode::INCORRECT_DATA, "A Native block has rows but no columns");
    Header header;
    Columns columns;
    while (header.size() < count) {
        Field& field = header.emplace_back(std::string(in.string()));
        field.type = parseType(in.string());
        if (revision >= kRevisionWithSerializationKinds && in.number<UInt8>() != 0) {
            fail(ErrorCode::NOT_IMPLEMENTED, "Column {} has a sparse or other custom serialization", field.name);
        }
        for (size_t left = rows != 0 ? countDictionaries(field.type) : 0; left != 0; --left) {
            if (in.number<UInt64>() != kDictionaryVersion) {
                fail(ErrorCode::INCORRECT_DATA, "Column {} has an unknown version of LowCardinality", field.name);
            }
        }
        columns.push_back(ColumnReader(in).read(field.type, rows));
    }
    return {.header = std::move(header), .chunk = Chunk(std::move(columns), rows)};
}

NextBlock cutNativeBlocks(ByteSourcePtr source) { return BlockCutter(std::move(source)); }

}  // namespace millrace
