// generateRandom([structure[, seed[, longest string[, longest array]]]]): an endless table of random rows.

#include <random>

#include "base/Usage.h"
#include "columns/ColumnBuilder.h"
#include "pipeline/Pipe.h"
#include "storage/generated/Arguments.h"

namespace millrace {
namespace {

struct RandomOptions {
    UInt64 seed;
    UInt64 longestString = 10;
    UInt64 longestArray = 10;
};

class RandomRows {
public:
    RandomRows(const RandomOptions& options, size_t stream) : options_(options), random_(options.seed + stream) {}

    Chunk generate(const Header& header, size_t rows) {
        Columns columns;
        for (const Field& field : header) {
            ColumnBuilder builder(field.type);
            for (size_t row = 0; row < rows; ++row) append(builder);
            columns.push_back(builder.finish());
        }
        return {std::move(columns), rows};
    }

private:
    UInt64 upTo(UInt64 most) { return std::uniform_int_distribution<UInt64>(0, most)(random_); }

    void append(ColumnBuilder& out) {
        using enum Column::Layout;
        if (out.layout() == Nullable) {
            upTo(15) == 0 ? out.pushNull() : append(out.pushNotNull());
        } else if (out.layout() == Array) {
            for (UInt64 left = upTo(options_.longestArray); left != 0; --left) append(out.child());
            out.endArray();
        } else if (out.layout() == Tuple) {
            for (size_t index = 0; index < out.type().children().size(); ++index) append(out.child(index));
            out.endTuple();
        } else if (out.type().isString()) {
            const size_t length = upTo(options_.longestString);
            std::generate_n(out.bytes().extend(length), length,
                            [&] { return static_cast<char>(' ' + upTo('~' - ' ')); });
            out.endString();
        } else {
            appendFixed(out);
        }
    }

    void appendFixed(ColumnBuilder& out) {
        constexpr UInt64 kDaysFrom1970To2299 = 120'529;
        const DataType& type = out.type();
        switch (type.id()) {
            case TypeId::Bool: return out.push<UInt8>(upTo(1));
            case TypeId::Date32: return out.push<Int32>(upTo(kDaysFrom1970To2299));
            case TypeId::DateTime64: return out.push<Int64>(digits(type.scale() + 9));
            case TypeId::Decimal: return out.appendValue(digits(type.precision()) * (upTo(1) == 0 ? 1 : -1));
            case TypeId::Enum8:
            case TypeId::Enum16: return out.appendValue(type.enumValues()[upTo(type.enumValues().size() - 1)].second);
            case TypeId::Nothing:
            case TypeId::AggregateFunction:
                fail(ErrorCode::NOT_IMPLEMENTED, "There are no random values of type {}", type);
            default: break;
        }
        // The last word runs over into the padding.
        const size_t width = type.width();
        char* bytes = out.bytes().extend(width);
        for (size_t at = 0; at < width; at += sizeof(UInt64)) {
            const UInt64 word = random_();
            std::memcpy(bytes + at, &word, sizeof(word));
        }
    }

    Int128 digits(unsigned count) {
        Int128 number = 0;
        for (; count != 0; --count) number = (number * 10) + upTo(9);
        return number;
    }

    RandomOptions options_;
    std::mt19937_64 random_;
};

class RandomTable final : public Table {
public:
    RandomTable(const Header& columns, RandomOptions options, bool repeatable)
        : Table(TableSchema::of(columns)), options_(options), repeatable_(repeatable) {}

    std::string_view engine() const override { return "GenerateRandom"; }

    Pipe read(const ScanRequest& request) override {
        const size_t rows = std::clamp<size_t>(request.limit.value_or(request.chunkRows), 1, request.chunkRows);
        Sources sources;
        for (size_t stream = 0; stream < (repeatable_ || rows < request.chunkRows ? 1 : request.streams); ++stream) {
            auto generate = [random = RandomRows(options_, stream), header = request.columns, rows] mutable {
                countRowsRead(rows);
                return random.generate(header, rows);
            };
            sources.push_back(makeSource("GenerateRandom", request.columns, std::move(generate)));
        }
        return {request.columns, std::move(sources)};
    }

private:
    RandomOptions options_;
    bool repeatable_;
};

TablePtr makeRandom(const TableFunctionCall& call) {
    constexpr UInt64 kLongest = 1 << 24;
    requireArguments(call, {1, 4});
    const Exprs& arguments = call.arguments;
    if (arguments[0]->type != TypeId::String) {
        fail(ErrorCode::BAD_ARGUMENTS, "The first argument of generateRandom is a structure, such as 'a UInt8'");
    }
    const bool seeded = arguments.size() > 1 && !arguments[1]->type.isNull();
    RandomOptions options{.seed = seeded ? unsignedArgument(call, 1) : std::random_device()()};
    if (arguments.size() > 2) options.longestString = unsignedArgument(call, 2);
    if (arguments.size() > 3) options.longestArray = unsignedArgument(call, 3);
    if (std::max(options.longestString, options.longestArray) > kLongest) {
        fail(ErrorCode::TOO_LARGE_ARRAY_SIZE, "generateRandom makes no string or array longer than {}", kLongest);
    }
    return std::make_shared<RandomTable>(resolveStructure(arguments[0]->value().string()), options, seeded);
}

const TableFunction kGenerateRandom("generateRandom", makeRandom);

}  // namespace
}  // namespace millrace
