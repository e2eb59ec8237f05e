#pragma once

#include <memory>

#include "columns/Header.h"
#include "types/Value.h"

// Avro, Protobuf, Cap'n Proto and MessagePack all store a row as a tree of values. Each describes its schema as Shapes
// and walks its own bytes. How columns map to that tree is written once, in this folder.

namespace millrace {

/// How deep the values of a row, and the types of a schema, may nest.
inline constexpr size_t kMaxNesting = 100;

/// What a schema says of one value. A format derives from it to add how the value is encoded.
struct Shape {
    enum class Kind : UInt8 {
        Null,
        Integer,  ///< Also dates, times and decimals, as `type` says.
        Float,
        Text,
        Binary,
        Enum,
        List,    ///< Of its one member.
        Map,     ///< A List of Records, each a key and a value.
        Record,  ///< Each of its members.
        Union,   ///< Any one of its members.
        Opaque,  ///< No column can hold it.
    };

    struct Member {
        std::string name;
        /// May lead back to a shape that holds this one.
        const Shape* shape = nullptr;
        /// What the format knows it by, if not by its position.
        UInt32 tag = 0;
        /// What it stands for when a row leaves it out; NULL if that is the column's own default.
        Value fallback;
    };

    using Symbols = std::vector<std::pair<std::string, Int32>>;

    virtual ~Shape() = default;

    bool isScalar() const { return kind > Kind::Null && kind <= Kind::Enum; }
    bool isList() const { return kind == Kind::List || kind == Kind::Map; }
    /// Makes it an Enum, of the narrowest type that has these symbols.
    void setSymbols(Symbols all);

    Kind kind = Kind::Opaque;
    /// Of a scalar.
    DataType type;
    Symbols symbols;
    std::vector<Member> members;
};

/// Where the formats differ in how they hold a column's values, as ClickHouse has them.
struct Conventions {
    /// A plain integer counts the last digit of a Decimal or a DateTime64, and not whole units.
    bool integersAreTicks = true;
    /// Binary values of 16 bytes hold 128-bit numbers and UUIDs. Otherwise only IPv6 is so held, and those are text.
    bool wideAsBinary = true;
    /// A binary UUID is two little-endian halves, and not in the order of its text.
    bool littleEndianUuids = false;
    /// A negative integer stands for the unsigned one of the same width and bits.
    bool unsignedAsSigned = false;
    /// Enums whose names differ are matched by number.
    bool enumsByNumber = false;
    /// Inference puts the one member of a Record in its place, and joins their names.
    bool unwrapsRecords = false;
    /// A fraction that its field cannot hold is refused, and not cut off. For a schema that no user chose.
    bool refusesFractions = false;
};

/// Owns the shapes of a row.
class Schema {
public:
    template <std::derived_from<Shape> T = Shape>
    T& add(Shape::Kind kind, const DataType& type = {}) {
        auto& shape = static_cast<T&>(*shapes_.emplace_back(std::make_unique<T>()));
        shape.kind = kind;
        shape.type = type;
        return shape;
    }

    /// The columns that hold a row. A member that no column can hold is an error, or else is left out.
    Header inferColumns(bool skipUnsupported = false) const;

    /// A Record.
    const Shape* row = nullptr;
    Conventions conventions;

private:
    std::vector<std::unique_ptr<Shape>> shapes_;
};

}  // namespace millrace
