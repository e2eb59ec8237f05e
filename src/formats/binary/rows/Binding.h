#pragma once

#include "formats/binary/rows/ScalarMapping.h"

namespace millrace {

/// Numbers the columns of a header, and after them all the columns that lie inside those.
using Place = UInt32;

/// One value of a row, and the columns that hold it.
struct Binding {
    enum class Form : UInt8 {
        Skipped,  ///< No column holds it, and it has no `members`.
        Scalar,
        Tuple,    ///< A Record, held by a Tuple.
        Wrapper,  ///< A Record that stands for its one member, as a list that is an element of a list may have to.
        Other,
    };

    bool isSkipped() const { return form == Form::Skipped; }
    /// The shape, as the subclass that its format made.
    template <class T>
    const T& as() const {
        return static_cast<const T&>(*shape);
    }

    Form form = Form::Skipped;
    Shape::Kind kind = Shape::Kind::Opaque;
    /// The first of `places`.
    Place place = 0;
    UInt32 tag = 0;
    /// From 0, for each binding of a RowMapping.
    UInt32 id = 0;
    const Shape* shape = nullptr;
    std::unique_ptr<const ScalarMapping> scalar;
    /// One for each of the shape's.
    std::vector<Binding> members;
    /// The columns that have a row for each such value. There are several where columns such as `a.x` and `a.y` share
    /// the Record `a`, or a List of them.
    std::vector<Place> places;
    /// Of a Record: the columns that none of its members has.
    std::vector<Place> unmatched;
    Value fallback;
};

/// How the columns of a header lie in the rows of a schema. Immutable, apart from keepOnly().
///
/// Names match as they are, or else whatever their case and punctuation. `a.b` and `a_b` also reach the member `b` of
/// `a`. The elements of a Tuple go by position if none of their names matches.
class RowMapping {
public:
    struct Part {
        DataType type;
        /// The position in the header of the column that it is, or is in.
        size_t column;
        /// Those of an Array's element or a Tuple's elements follow each other.
        Place firstChild = 0;
    };

    /// Fails if a column's type has another form than its field.
    RowMapping(Schema schema, Header header, const Settings& settings);

    /// Skips the values of all other columns.
    void keepOnly(std::span<const size_t> columns);
    /// Fails if a column has no field. `advice` ends the message.
    void requireAllColumns(std::string_view advice = {}) const;
    void requireAnyColumn(ErrorCode code) const;

    const Header& header() const { return header_; }
    const Binding& row() const { return row_; }
    /// By place.
    const std::vector<Part>& parts() const { return parts_; }
    size_t bindingCount() const { return bindingCount_; }
    /// Of the column that a place is in, for a message.
    std::string columnName(Place place) const;

private:
    class Binder;

    Schema schema_;
    Header header_;
    std::vector<Part> parts_;
    Binding row_;
    UInt32 bindingCount_ = 0;
};

}  // namespace millrace
