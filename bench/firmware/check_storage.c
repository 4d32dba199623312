// littlefs: rewrites, moves and removes files at random, and compares them with a model after each remount.
#include <stdio.h>
#include <string.h>

#include "disk.h"
#include "driver.h"
#include "lfs.h"

enum { CACHE_SIZE = 64, FILE_COUNT = 8, MOST_BYTES = 1500, ROUNDS = 12 };

static struct block disk[BLOCK_COUNT];
static lfs_t lfs;

static struct model {
  bool exists, is_moved;
  uint32_t size;
  uint8_t bytes[MOST_BYTES];
} models[FILE_COUNT];

static int read_block(const struct lfs_config *config, lfs_block_t block, lfs_off_t offset, void *to, lfs_size_t size) {
  (void)config;
  CHECK(disk[block].checksum == checksum_of(&disk[block]));
  memcpy(to, (const uint8_t *)disk[block].bytes + offset, size);
  return LFS_ERR_OK;
}

static int program_block(const struct lfs_config *config, lfs_block_t block, lfs_off_t offset, const void *from,
                         lfs_size_t size) {
  (void)config;
  CHECK(disk_program(&disk[block], offset, from, size));
  return LFS_ERR_OK;
}

static int erase_block(const struct lfs_config *config, lfs_block_t block) {
  (void)config;
  CHECK(disk_erase(&disk[block], false));
  return LFS_ERR_OK;
}

static int sync_disk(const struct lfs_config *config) {
  (void)config;
  for (struct block *block = disk; block != disk + BLOCK_COUNT; block++)
    CHECK(block->checksum == checksum_of(block));
  return LFS_ERR_OK;
}

static uint32_t caches[4][CACHE_SIZE / 4];
static const struct lfs_file_config file_config = {.buffer = caches[0]};
static const struct lfs_config config = {
    .read = read_block,
    .prog = program_block,
    .erase = erase_block,
    .sync = sync_disk,
    .read_size = 16,
    .prog_size = 16,
    .block_size = BLOCK_SIZE,
    .block_count = BLOCK_COUNT,
    .block_cycles = 4,
    .cache_size = CACHE_SIZE,
    .lookahead_size = 8,
    .read_buffer = caches[1],
    .prog_buffer = caches[2],
    .lookahead_buffer = caches[3],
};

static const char *path_of(const struct model *model, bool is_moved) {
  static char paths[2][16];
  snprintf(paths[is_moved], sizeof *paths, "%s/%d.log", is_moved ? "old" : "new", (int)(model - models));
  return paths[is_moved];
}

// Writes from some place in the file, and cuts off what follows.
static void rewrite(struct model *model) {
  uint32_t start = next_random() % (model->size + 1), size = next_random() % (MOST_BYTES - start + 1);
  for (uint32_t at = 0; at < size; at++)
    model->bytes[start + at] = next_random();
  model->exists = true;
  model->size = start + size;

  lfs_file_t file;
  const char *path = path_of(model, model->is_moved);
  CHECK(lfs_file_opencfg(&lfs, &file, path, LFS_O_RDWR | LFS_O_CREAT, &file_config) == 0);
  CHECK(lfs_file_seek(&lfs, &file, start, LFS_SEEK_SET) == (lfs_soff_t)start);
  CHECK(lfs_file_write(&lfs, &file, model->bytes + start, size) == (lfs_ssize_t)size);
  CHECK(lfs_file_truncate(&lfs, &file, model->size) == 0);
  CHECK(lfs_file_close(&lfs, &file) == 0);
  CHECK(lfs_setattr(&lfs, path, 's', &model->size, sizeof model->size) == 0);
}

static void change(struct model *model) {
  uint32_t choice = next_random() % 5;
  if (model->exists && choice == 0) {
    CHECK(lfs_remove(&lfs, path_of(model, model->is_moved)) == 0);
    *model = (struct model){0};
  } else if (model->exists && choice == 1) {
    CHECK(lfs_rename(&lfs, path_of(model, model->is_moved), path_of(model, !model->is_moved)) == 0);
    model->is_moved = !model->is_moved;
  } else {
    rewrite(model);
  }
}

static void compare(const struct model *model) {
  struct lfs_info info;
  const char *path = path_of(model, model->is_moved);
  CHECK(lfs_stat(&lfs, path, &info) == (model->exists ? 0 : LFS_ERR_NOENT));
  if (!model->exists)
    return;
  lfs_file_t file;
  uint8_t bytes[MOST_BYTES];
  uint32_t size;
  CHECK(lfs_getattr(&lfs, path, 's', &size, sizeof size) == sizeof size && size == model->size && size == info.size);
  CHECK(lfs_file_opencfg(&lfs, &file, path, LFS_O_RDONLY, &file_config) == 0);
  CHECK(lfs_file_read(&lfs, &file, bytes, sizeof bytes) == (lfs_ssize_t)size && !memcmp(bytes, model->bytes, size));
  CHECK(lfs_file_close(&lfs, &file) == 0);
}

static int count_files(const char *path) {
  lfs_dir_t dir;
  struct lfs_info info;
  int count = 0;
  CHECK(lfs_dir_open(&lfs, &dir, path) == 0);
  while (lfs_dir_read(&lfs, &dir, &info) > 0)
    count += info.type == LFS_TYPE_REG;
  CHECK(lfs_dir_close(&lfs, &dir) == 0);
  return count;
}

void check_storage(void) {
  for (struct block *block = disk; block != disk + BLOCK_COUNT; block++)
    CHECK(disk_erase(block, true));
  CHECK(lfs_mount(&lfs, &config) == LFS_ERR_CORRUPT);
  CHECK(lfs_format(&lfs, &config) == 0 && lfs_mount(&lfs, &config) == 0);
  CHECK(lfs_mkdir(&lfs, "new") == 0 && lfs_mkdir(&lfs, "old") == 0);
  for (int round = 0; round < ROUNDS; round++) {
    int existing = 0;
    for (struct model *model = models; model != models + FILE_COUNT; model++) {
      change(model);
      existing += model->exists;
    }
    CHECK(lfs_unmount(&lfs) == 0 && lfs_mount(&lfs, &config) == 0);
    for (struct model *model = models; model != models + FILE_COUNT; model++)
      compare(model);
    CHECK(count_files("new") + count_files("old") == existing);
  }
  CHECK(lfs_unmount(&lfs) == 0);
}
