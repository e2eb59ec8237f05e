#include "functions/aggregate/ListAccumulator.h"

#include "base/Arena.h"
#include "base/Error.h"
#include "base/Touch.h"
#include "columns/BinaryForm.h"
#include "columns/hash/IntegerKeys.h"
#include "types/Dispatch.h"

namespace millrace {
namespace {

/// Sixteen bytes, so that many short lists stay cheap.
struct List {
    char* data = nullptr;
    UInt64 size : 56 = 0;
    /// The capacity is 2 to this power, or 0 for a power of 0.
    UInt64 power : 8 = 0;

    size_t capacity() const { return (size_t{1} << power) & ~size_t{1}; }
    std::span<char> bytes() const { return {data, size}; }
};

/// Memory in powers of two. Small blocks come from an arena and are reused, so a list costs no allocation of its own.
class BlockPool {
public:
    static constexpr unsigned kLeastPower = 5;
    static constexpr unsigned kLargePower = 13;

    char* take(unsigned power) {
        if (power >= kLargePower) return static_cast<char*>(allocate(size_t{1} << power));
        char* block = free_[power];
        if (block == nullptr) return arena_.allocate(size_t{1} << power, 16);
        free_[power] = *reinterpret_cast<char**>(block);
        return block;
    }

    void give(char* block, unsigned power) {
        if (power >= kLargePower) return deallocate(block);
        if (block != nullptr) *reinterpret_cast<char**>(block) = std::exchange(free_[power], block);
    }

private:
    Arena arena_;
    std::array<char*, kLargePower> free_{};
};

template <class Second>
struct [[gnu::packed]] WordPair {
    UInt64 first;
    Second second;
};

/// Calls `visit` with a function that gives the value that row `firstRow + i` of two arguments makes.
void withPairs(const Columns& words, size_t firstRow, auto visit) {
    dispatchWord(words[1]->width(), [&]<class T>() {
        const UInt64* first = words[0]->values<UInt64>().data() + firstRow;
        const T* second = words[1]->values<T>().data() + firstRow;
        visit([=](size_t i) { return WordPair<T>{first[i], second[i]}; });
    });
}

class ListAccumulator final : public Accumulator {
public:
    explicit ListAccumulator(DataType resultType, ListLogic logic)
        : resultType_(std::move(resultType)), logic_(std::move(logic)) {}
    ~ListAccumulator() override { reset(); }

    void resize(size_t groups) override { lists_.resize(std::max(groups, lists_.size()), {}); }

    void reset() override {
        for (const List& list : lists_) {
            if (list.power >= BlockPool::kLargePower) pool_.give(list.data, list.power);
        }
        lists_.clear();
        pool_ = {};
    }

    void add(const Columns& arguments, size_t firstRow, Rows groups) override {
        const Column& values = *arguments[0];
        if (logic_.width != 0 && hasRuns(groups)) return addRuns(arguments, firstRow, groups);
        if (arguments.size() == 2)
            return withPairs(arguments, firstRow, [&](auto pairAt) { addFixed(pairAt, groups); });
        if (isIntegerWidth(logic_.width)) {
            return dispatchWidth(logic_.width, [&]<class T>() {
                addFixed([first = values.values<T>().data() + firstRow](size_t i) { return first[i]; }, groups);
            });
        }
        if (logic_.width != 0 && values.isFlat()) {
            for (size_t i = 0; i < groups.size(); ++i) append(groups[i], values.bytesAt(firstRow + i));
            return;
        }
        for (size_t i = 0; i < groups.size(); ++i) {
            encoded_.clear();
            ByteWriter(encoded_).writeValue(values, firstRow + i);
            append(groups[i], encoded_);
        }
    }

    void addToGroup(const Columns& arguments, size_t firstRow, size_t rows, UInt32 group) override {
        if (logic_.width == 0) return Accumulator::addToGroup(arguments, firstRow, rows, group);
        if (arguments.size() == 2) {
            return withPairs(arguments, firstRow,
                             [rows, list = extend(lists_[group], rows * logic_.width)](auto pairAt) {
                                 for (size_t i = 0; i < rows; ++i)
                                     reinterpret_cast<decltype(pairAt(i))*>(list)[i] = pairAt(i);
                             });
        }
        append(group, {arguments[0]->chars() + (firstRow * logic_.width), rows * logic_.width});
    }

    void merge(const Accumulator& source, Rows from, Rows into) override {
        const auto& others = static_cast<const ListAccumulator&>(source).lists_;
        for (const UInt32 group : from) {
            if (others[group].data) touch(others[group].data);
        }
        for (size_t i = 0; i < from.size(); ++i) append(into[i], others[from[i]].bytes());
    }

    ColumnPtr results(Rows groups) override {
        ColumnBuilder out(resultType_);
        out.reserve(groups.size());
        for (const UInt32 group : groups) logic_.finish(lists_[group].bytes(), out);
        return out.finish();
    }

    void serialize(UInt32 group, ByteWriter& out) const override {
        std::span<char> bytes = lists_[group].bytes();
        PodVector<char> copy;
        if (logic_.compact && !bytes.empty()) {
            copy.append(bytes);
            bytes = {copy.data(), logic_.compact(copy)};
        }
        if (!logic_.storedFields.empty()) return writeFields({bytes.data(), bytes.size()}, out);
        out.writeString({bytes.data(), bytes.size()});
    }

    void mergeSerialized(UInt32 group, ByteReader& in) override {
        const std::string_view bytes = in.readString();
        if (logic_.width != 0 && bytes.size() % storedWidth() != 0) {
            fail(ErrorCode::INCORRECT_DATA, "The state of an aggregate function ends in the middle of a value");
        }
        if (logic_.storedFields.empty()) return append(group, bytes);
        encoded_.clear();
        for (ByteReader fields(bytes); !fields.atEnd();) {
            for (const StoredField& field : logic_.storedFields) {
                const auto number =
                    field.storedWidth == sizeof(UInt128) ? fields.read<UInt128>() : fields.read<UInt64>();
                std::memcpy(encoded_.extend(field.width), &number, sizeof(number));
            }
        }
        append(group, encoded_);
    }

private:
    static constexpr size_t kFewLists = 2048;

    size_t storedWidth() const {
        size_t bytes = logic_.width;
        for (const StoredField& field : logic_.storedFields) bytes += field.storedWidth - field.width;
        return bytes;
    }

    /// The list is padded.
    void writeFields(std::string_view list, ByteWriter& out) const {
        out.writeVarint(list.size() / logic_.width * storedWidth());
        for (const char* at = list.data(); at != list.data() + list.size();) {
            for (const StoredField& field : logic_.storedFields) {
                const UInt64 word = loadWord(std::exchange(at, at + field.width), field.width, field.isSigned);
                out.write(word);
                if (field.storedWidth == sizeof(Int128)) out.write(field.isSigned ? static_cast<Int64>(word) >> 63 : 0);
            }
        }
    }

    /// As the elements of arrays have, when each array is a group.
    static bool hasRuns(Rows groups) {
        constexpr size_t kRunLength = 4;
        return !groups.empty() && groups.back() - groups.front() < groups.size() / kRunLength &&
               std::ranges::is_sorted(groups);
    }

    void addRuns(const Columns& arguments, size_t firstRow, Rows groups) {
        for (size_t begin = 0, end = 0; begin < groups.size(); begin = end) {
            while (end < groups.size() && groups[end] == groups[begin]) ++end;
            addToGroup(arguments, firstRow + begin, end - begin, groups[begin]);
        }
    }

    void addFixed(auto valueAt, Rows groups) {
        constexpr size_t kLookAhead = 16;
        constexpr size_t kCacheLine = 64;
        const size_t most = logic_.mostBytes;
        List* lists = lists_.data();
        for (size_t i = 0; i < groups.size(); ++i) {
            // There are too many streams of writes for the processor to follow by itself.
            const List& later = lists[groups[std::min(i + kLookAhead, groups.size() - 1)]];
            __builtin_prefetch(later.data + later.size, 1);
            List& list = lists[groups[i]];
            if (list.size >= most) continue;
            const auto value = valueAt(i);
            char* end = extend(list, sizeof(value));
            std::memcpy(end, &value, sizeof(value));
            __builtin_prefetch(end + kCacheLine, 1, 2);
        }
    }

    void append(UInt32 group, std::span<const char> bytes) {
        bytes = bytes.first(std::min<size_t>(bytes.size(), logic_.mostBytes - lists_[group].size));
        if (!bytes.empty()) std::memcpy(extend(lists_[group], bytes.size()), bytes.data(), bytes.size());
    }

    char* extend(List& list, size_t bytes) {
        if (list.size + bytes > list.capacity()) [[unlikely]] {
            makeRoom(list, bytes);
        }
        list.size += bytes;
        return list.data + (list.size - bytes);
    }

    [[gnu::noinline]] void makeRoom(List& list, size_t bytes) {
        size_t wanted = list.size + bytes;
        if (logic_.compact && list.capacity() >= logic_.longBytes) {
            list.size = logic_.compact(list.bytes());
            // Leaving half of the room free keeps the cost of compacting constant for each row.
            wanted = (2 * list.size) + bytes;
            if (wanted <= list.capacity()) return;
        }
        unsigned power = std::max<unsigned>(BlockPool::kLeastPower, std::bit_width(wanted - 1));
        // While the lists are few and small, spare room costs less than copying does.
        if (list.data && power < BlockPool::kLargePower && lists_.size() <= kFewLists && !logic_.compact) ++power;
        char* block = pool_.take(power);
        std::ranges::copy(list.bytes(), block);
        pool_.give(std::exchange(list.data, block), list.power);
        list.power = power;
    }

    DataType resultType_;
    ListLogic logic_;
    PodVector<List> lists_;
    BlockPool pool_;
    PodVector<char> encoded_;
};

ColumnPtr decode(std::span<const char> list, const DataType& type) {
    ColumnBuilder values(type);
    appendList(list, values);
    return values.finish();
}

}  // namespace

AggregateFunction listAggregate(const DataType& resultType, ListLogic logic) {
    return {.resultType = resultType, .makeAccumulator = [resultType, logic = std::move(logic)] {
                return AccumulatorPtr(new ListAccumulator(resultType, logic));
            }};
}

void appendList(std::span<const char> list, ColumnBuilder& out) {
    if (out.layout() == Column::Layout::Fixed) return out.bytes().append(list);
    for (ByteReader in({list.data(), list.size()}); !in.atEnd();) in.readValue(out);
}

AggregateFunction columnAggregate(const DataType& type, const DataType& resultType, const ReduceValues& reduce,
                                  const FinishValues& finish) {
    ListLogic logic{.width = type.width(), .finish = [=](std::span<char> list, ColumnBuilder& out) {
                        const ColumnPtr values = decode(list, type);
                        finish(reduce ? reduce(values) : values, out);
                    }};
    if (reduce) {
        logic.compact = [=](std::span<char> list) {
            const ColumnPtr kept = reduce(decode(list, type));
            PodVector<char> bytes;
            for (size_t row = 0; row < kept->size(); ++row) ByteWriter(bytes).writeValue(*kept, row);
            std::ranges::copy(bytes, list.begin());
            return bytes.size();
        };
    }
    return listAggregate(resultType, std::move(logic));
}

AggregateFunction arrayAggregate(const DataType& type, const ReduceValues& reduce) {
    return columnAggregate(type, DataType::array(type), reduce, [](const ColumnPtr& values, ColumnBuilder& out) {
        out.child().append(*values);
        out.endArray();
    });
}

}  // namespace millrace
