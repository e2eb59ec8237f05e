#include "Assembly.h"

#include "Bytes.h"
#include "columns/ColumnOperations.h"

namespace millrace::pq {
namespace {

class Assembler {
public:
    Assembler(const Node& root, std::span<const LeafBatch> leaves) : firstLeaf_(root.firstLeaf), leaves_(leaves) {}

    /// `list` is the nearest list around the node, or one with no levels, and `rows` the number of its elements.
    ColumnPtr build(const Node& node, const Node& list, size_t rows) const {
        const LeafBatch& leaf = leaves_[node.firstLeaf - firstLeaf_];
        if (node.children.empty()) return checked(leaf.column, rows);
        return node.type.isTuple() ? tuple(node, list, leaf, rows) : checked(array(node, list, leaf), rows);
    }

private:
    ColumnPtr array(const Node& node, const Node& list, const LeafBatch& leaf) const {
        PodVector<UInt64> offsets(leaf.definitions.size() + 1);
        UInt64* next = offsets.data();
        UInt64 elements = 0;
        for (size_t i = 0; i < leaf.definitions.size(); ++i) {
            *next = elements;
            next += beginsElement(list, leaf, i) ? 1 : 0;
            elements += beginsElement(node, leaf, i) ? 1 : 0;
        }
        *next = elements;
        offsets.resize(next + 1 - offsets.data());
        if (offsets[0] != 0) failDamaged("a list begins in the middle");
        return Column::array(std::move(offsets), build(node.children.front(), node, elements));
    }

    static bool beginsElement(const Node& list, const LeafBatch& leaf, size_t entry) {
        return leaf.repetitions[entry] <= list.repetition && leaf.definitions[entry] >= list.definition;
    }

    ColumnPtr tuple(const Node& node, const Node& list, const LeafBatch& leaf, size_t rows) const {
        Columns elements;
        for (const Node& child : node.children) elements.push_back(build(child, list, rows));
        ColumnPtr column = Column::tuple(std::move(elements), rows);
        if (!node.type.isNullable()) return column;
        if (leaf.definitions.empty()) return addNullable(column);
        PodVector<UInt8> nulls;
        for (size_t i = 0; i < leaf.definitions.size(); ++i) {
            if (leaf.repetitions.empty() || beginsElement(list, leaf, i))
                nulls.push_back(leaf.definitions[i] < node.definition ? 1 : 0);
        }
        if (nulls.size() != rows) failLengths();
        return Column::nullable(column, std::move(nulls));
    }

    static ColumnPtr checked(ColumnPtr column, size_t rows) {
        if (column->size() != rows) failLengths();
        return column;
    }

    [[noreturn]] static void failLengths() { failDamaged("the parts of a nested column differ in length"); }

    size_t firstLeaf_;
    std::span<const LeafBatch> leaves_;
};

}  // namespace

ColumnPtr assemble(const Node& column, std::span<const LeafBatch> leaves, size_t rows) {
    return Assembler(column, leaves).build(column, {}, rows);
}

}  // namespace millrace::pq
