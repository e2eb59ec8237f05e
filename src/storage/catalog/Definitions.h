#pragma once

#include <mutex>

#include "storage/Catalog.h"
#include "storage/Transaction.h"
#include "storage/catalog/MetadataStore.h"

namespace millrace {

/// A database, a table or a function, as one statement defined it. Its text is parsed on first use.
class DefinedObject {
public:
    /// A table, once something has opened it. It stays the same through renames.
    struct Opened {
        std::mutex mutex;
        TablePtr table;
    };

    explicit DefinedObject(ObjectRecord stored, std::shared_ptr<Opened> table = std::make_shared<Opened>())
        : record(std::move(stored)), opened(std::move(table)), hidden(record.detached) {}

    const std::shared_ptr<const ast::CreateTable>& definition() const;
    const ast::ExpressionPtr& lambda() const;

    ObjectRecord record;
    std::shared_ptr<Opened> opened;
    /// Detached, whether permanently or not.
    bool hidden;

private:
    mutable std::once_flag parsed_;
    mutable std::shared_ptr<const ast::CreateTable> definition_;
    mutable ast::ExpressionPtr lambda_;
};

using ObjectPtr = std::shared_ptr<const DefinedObject>;

struct ObjectKey {
    ObjectRecord::Kind kind;
    std::string database;
    std::string name;

    auto operator<=>(const ObjectKey&) const = default;
};

using Objects = std::map<ObjectKey, ObjectPtr>;

/// What is defined, seen through any changes that have yet to be committed.
class Draft {
public:
    explicit Draft(const Objects& committed) : committed_(committed) {}

    /// Null if there is none.
    ObjectPtr find(const ObjectKey& key) const;
    /// By name.
    std::vector<ObjectPtr> list(ObjectRecord::Kind kind, std::string_view database = {}) const;

    void put(ObjectPtr object);
    void erase(const ObjectRecord& object);
    /// Null stands for an object that has been erased.
    const Objects& changes() const { return changes_; }

private:
    const Objects& committed_;
    Objects changes_;
};

/// All that a catalog defines. Thread-safe.
class Definitions {
public:
    /// Reads what a store has. Without one there is only the default database.
    explicit Definitions(MetadataStore* store);

    template <class Look>
    auto read(const Look& look) const {
        const std::scoped_lock lock(mutex_);
        return look(Draft(objects_));
    }

    using Views = std::vector<std::shared_ptr<const ast::CreateTable>>;
    /// Every INSERT asks for these, so they are kept until the next change.
    Views materializedViews() const;

    /// Has the transaction make an edit, after its earlier ones. The edit runs at once, so that a statement that cannot
    /// commit does no work, and again at the commit, on what is defined by then.
    void edit(Transaction& transaction, std::function<void(Draft&)> change);

private:
    class Redefinition;

    MetadataStore* store_;
    mutable std::mutex mutex_;
    Objects objects_;
    mutable std::optional<Views> materializedViews_;
};

}  // namespace millrace
