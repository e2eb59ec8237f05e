#pragma once

#include "base/Error.h"
#include "columns/BinaryForm.h"
#include "formats/FormatRegistry.h"
#include "formats/binary/rows/Binding.h"

namespace millrace {

/// Takes the values of a batch of rows, as a format decodes them. Skipped values are not given to it.
class RowBuilder {
public:
    RowBuilder(const RowMapping& mapping, size_t rows, bool nullAsDefault);

    ColumnBuilder& operator[](Place place) { return *builders_[place]; }

    void putInteger(const Binding& to, Int64 number) { to.scalar->putInteger(number, (*this)[to.place]); }
    void putUnsigned(const Binding& to, UInt64 number) { to.scalar->putUnsigned(number, (*this)[to.place]); }
    void putWide(const Binding& to, Int128 number) { to.scalar->putWide(number, (*this)[to.place]); }
    void putFloat(const Binding& to, std::floating_point auto number) {
        to.scalar->putFloat(number, (*this)[to.place]);
    }
    void putText(const Binding& to, std::string_view text) { to.scalar->putText(text, (*this)[to.place]); }
    void putBytes(const Binding& to, std::string_view bytes) { to.scalar->putBytes(bytes, (*this)[to.place]); }
    void putNull(const Binding& to);
    /// For a value that the row leaves out: NULL where a column can hold that, and otherwise its fallback.
    void putAbsent(const Binding& to);
    void putFallback(const Binding& scalar);
    /// The type's default, which a table replaces with its column's own.
    void putDefault(Place place);

    /// After the elements.
    void endList(const Binding& list) {
        for (const Place place : list.places) (*this)[place].endArray();
    }
    /// After the members.
    void endRecord(const Binding& record) {
        for (const Place place : record.unmatched) putDefault(place);
        if (record.form == Binding::Form::Tuple) (*this)[record.place].pushNotNull().endTuple();
    }
    void endRow() { ++row_; }

    /// A flag for each binding, for a format whose members come in any order. All are 0 at first.
    UInt8& seen(const Binding& binding) { return seen_[binding.id]; }
    /// To be called for each value that takes no bytes, since the size of the input does not limit those.
    void countEmptyValue();

    const RowMapping& mapping() const { return mapping_; }
    size_t rows() const { return row_; }
    /// A column of the header, and the flags of the rows that omit it. Each can be taken once.
    ColumnPtr takeColumn(size_t column) { return columns_[column].finish(); }
    ColumnPtr takeOmissions(size_t column);

private:
    const RowMapping& mapping_;
    std::vector<ColumnBuilder> columns_;
    std::vector<ColumnBuilder*> builders_;
    std::vector<PodVector<UInt8>> omitted_;
    std::vector<UInt8> seen_;
    size_t capacity_;
    size_t row_ = 0;
    size_t emptyValues_ = 0;
    bool nullAsDefault_;
};

/// Whole rows, in a format's bytes.
struct RowRun {
    PodVector<char> bytes;
    size_t rows = 0;
};

/// What a format knows of its bytes. One thread at a time cuts the input into runs, and many decode them.
class RowDecoder {
public:
    virtual ~RowDecoder() = default;

    /// Consumes a run, which has no rows only at the end.
    virtual RowRun cut(ByteSource& source) = 0;
    /// Undoes any compression of a run.
    virtual PodVector<char> unpack(PodVector<char> bytes) const { return bytes; }
    virtual void decode(ByteReader& in, const Binding& row, RowBuilder& out) const = 0;
};

/// The bytes that a run should have, and the most that a row, or a block of rows, may have.
inline constexpr size_t kRunBytes = size_t{512} << 10;
inline constexpr size_t kMaxRunBytes = size_t{1} << 30;

/// RowDecoder::cut() for a format whose rows simply follow each other. `skipRow` steps over one.
RowRun cutRows(ByteSource& source, const std::function<void(ByteReader&)>& skipRow);
/// Returns `bytes`, which an input gives as a length, unless that is over kMaxRunBytes.
inline size_t checkedLength(UInt64 bytes) {
    if (bytes > kMaxRunBytes) fail(ErrorCode::INCORRECT_DATA, "A row or a block of rows is over 1 GiB long");
    return bytes;
}

/// `mapping` is of the request's schema.
std::unique_ptr<FormatReader> makeRowReader(const ReadRequest& request, const Settings& settings, RowMapping mapping,
                                            std::unique_ptr<RowDecoder> decoder);

}  // namespace millrace
