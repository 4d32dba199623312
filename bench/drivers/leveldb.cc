// Applies random edits to a database and to a std::map, and compares them across compaction, reopening and repair.
#include "check.h"
#include "leveldb/c.h"
#include "leveldb/cache.h"
#include "leveldb/db.h"
#include "leveldb/filter_policy.h"
#include "leveldb/write_batch.h"
#include <map>
#include <memory>
#include <string>

namespace {

using Model = std::map<std::string, std::string>;
using Database = std::unique_ptr<leveldb::DB>;
constexpr int kKeys = 10000;
constexpr char kPath[] = "database";

std::string Key(uint32_t number) { return "key/" + std::to_string(number % kKeys); }

Database Open(const leveldb::Options &options) {
  leveldb::DB *db;
  CHECK(leveldb::DB::Open(options, kPath, &db).ok());
  return Database(db);
}

void Edit(leveldb::DB &db, Model &model) {
  for (int batches = 0; batches < 2000; batches++) {
    leveldb::WriteBatch batch;
    for (int edits = 0; edits < 10; edits++) {
      std::string key = Key(next_random());
      if (next_random() % 5 == 0) {
        batch.Delete(key);
        model.erase(key);
      } else {
        batch.Put(key, model[key] = std::string(next_random() % 80, 'a' + edits) + key);
      }
    }
    CHECK(db.Write({}, &batch).ok());
  }
}

void Compare(leveldb::DB &db, const Model &model, const leveldb::Snapshot *snapshot = nullptr) {
  leveldb::ReadOptions options;
  options.verify_checksums = true;
  options.snapshot = snapshot;
  std::unique_ptr<leveldb::Iterator> cursor(db.NewIterator(options));
  cursor->SeekToFirst();
  for (auto entry = model.begin(); entry != model.end(); ++entry, cursor->Next())
    CHECK(cursor->Valid() && cursor->key() == entry->first && cursor->value() == entry->second);
  CHECK(!cursor->Valid());
  cursor->SeekToLast();
  for (auto entry = model.rbegin(); entry != model.rend(); ++entry, cursor->Prev())
    CHECK(cursor->Valid() && cursor->key() == entry->first);
  for (int number = 0; number < kKeys; number++) {
    std::string value;
    leveldb::Status status = db.Get(options, Key(number), &value);
    auto entry = model.find(Key(number));
    CHECK(entry == model.end() ? status.IsNotFound() : status.ok() && value == entry->second);
  }
}

void CompareThroughC(const Model &model) {
  char *error = nullptr;
  leveldb_options_t *options = leveldb_options_create();
  leveldb_readoptions_t *reading = leveldb_readoptions_create();
  leveldb_t *db = leveldb_open(options, kPath, &error);
  CHECK(!error);
  size_t size;
  char *value = leveldb_get(db, reading, model.begin()->first.data(), model.begin()->first.size(), &size, &error);
  CHECK(value && std::string(value, size) == model.begin()->second);
  leveldb_free(value);
  leveldb_close(db);
  leveldb_readoptions_destroy(reading);
  leveldb_options_destroy(options);
}

} // namespace

int main() {
  std::unique_ptr<const leveldb::FilterPolicy> filter(leveldb::NewBloomFilterPolicy(10));
  std::unique_ptr<leveldb::Cache> cache(leveldb::NewLRUCache(1 << 16));
  leveldb::Options options;
  options.filter_policy = filter.get();
  options.block_cache = cache.get();
  options.write_buffer_size = 1 << 19;
  options.paranoid_checks = true;
  leveldb::DB *missing;
  CHECK(leveldb::DB::Open(options, kPath, &missing).ToString().find("does not exist") != std::string::npos);
  options.create_if_missing = true;

  Model model;
  for (int round = 0; round < 2; round++) {
    Database db = Open(options);
    Compare(*db, model);
    const Model before = model;
    const leveldb::Snapshot *snapshot = db->GetSnapshot();
    Edit(*db, model);
    db->CompactRange(nullptr, nullptr);
    Compare(*db, before, snapshot);
    db->ReleaseSnapshot(snapshot);
    Edit(*db, model);
    Compare(*db, model);
    std::string statistics;
    CHECK(db->GetProperty("leveldb.stats", &statistics) && statistics.find("Compactions") != std::string::npos);
  }
  // Repair forgets the order of levels, so leave only one.
  Open(options)->CompactRange(nullptr, nullptr);
  CHECK(leveldb::RepairDB(kPath, options).ok());
  Compare(*Open(options), model);
  CompareThroughC(model);
  CHECK(leveldb::DestroyDB(kPath, options).ok());
  puts("ok");
}
