#include "columns/hash/KeyTable.h"

#include "columns/Accumulator.h"
#include "columns/hash/KeyFolder.h"
#include "columns/hash/KeyIndex.h"
#include "columns/hash/KeyPacker.h"

namespace millrace {

static_assert(KeyTable::kAbsent == KeyIndex::kAbsent);

struct KeyTable::Parts {
    explicit Parts(const DataTypes& types) : layout(types), packer(layout), index(layout.shape()) {}

    KeyLayout layout;
    KeyPacker packer;
    KeyIndex index;
    KeyFolder folder;
    TextStore texts;
    size_t sizeBeforeInsert = 0;
    PodVector<UInt32> newRows;
};

KeyTable::KeyTable(const DataTypes& types) : parts_(std::make_unique<Parts>(types)) {}
KeyTable::KeyTable(KeyTable&& other) noexcept = default;
KeyTable& KeyTable::operator=(KeyTable&& other) noexcept = default;
KeyTable::~KeyTable() = default;

size_t KeyTable::size() const { return parts_->index.size(); }

size_t KeyTable::byteSize() const { return parts_->index.byteSize() + parts_->texts.byteSize(); }

void KeyTable::clear() {
    parts_->index.clear(size());
    parts_->folder.forget();
    parts_->texts = {};
    parts_->sizeBeforeInsert = 0;
}

Rows KeyTable::insert(const Columns& keys, size_t rows) {
    Parts& parts = *parts_;
    parts.sizeBeforeInsert = size();
    parts.folder.assign(keys, rows, [&parts](const Columns& some, size_t count, UInt32* ids) {
        parts.index.insert(parts.packer.pack(some, count), count, ids);
        parts.packer.keepTexts(parts.index.keysFrom(parts.sizeBeforeInsert), parts.texts);
    });
    return parts.folder.ids();
}

Rows KeyTable::newRows() const {
    Parts& parts = *parts_;
    parts.newRows.resize(size() - parts.sizeBeforeInsert);
    if (parts.newRows.empty()) return {};
    const Rows ids = parts.folder.ids();
    UInt32* out = parts.newRows.data();
    const size_t first = parts.sizeBeforeInsert;
    size_t next = first;
    for (const UInt32 row : parts.folder.lookedUpRows()) {
        out[next - first] = row;
        next += ids[row] == next ? 1 : 0;
    }
    return parts.newRows;
}

PodVector<UInt32> KeyTable::find(const Columns& keys, size_t rows) const {
    KeyPacker packer(parts_->layout);
    PodVector<UInt32> ids(rows);
    parts_->index.find(packer.pack(keys, rows), rows, ids.data());
    return ids;
}

Columns KeyTable::keys(Rows ids) const { return parts_->layout.unpack(parts_->index.keys(), ids); }

Columns KeyTable::allKeys() const { return keys(consecutive(size())); }

}  // namespace millrace
