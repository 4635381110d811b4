#include "util/digest.h"

#include <fcntl.h>
#include <stdint.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <xxhash.h>

static kf_digest format_digest(XXH128_hash_t hash)
{
    XXH128_canonical_t canonical;
    XXH128_canonicalFromHash(&canonical, hash);
    kf_digest digest = { { 0 } };
    for (size_t i = 0; i < 2 * sizeof canonical.digest; i++)
        digest.hex[i] = "0123456789abcdef"[(canonical.digest[i / 2] >> (i % 2 ? 0 : 4)) & 0xf];
    return digest;
}

kf_digest kf_digest_text(const char *text)
{
    return format_digest(XXH3_128bits(text, strlen(text)));
}

kf_digest kf_digest_bytes(GBytes *bytes)
{
    return format_digest(XXH3_128bits(g_bytes_get_data(bytes, nullptr), g_bytes_get_size(bytes)));
}

static bool compute_file_digest(const char *path, kf_digest *digest)
{
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    XXH3_state_t *state = XXH3_createState();
    ssize_t read_size = -1;
    if (XXH3_128bits_reset(state) == XXH_OK) {
        char block[1 << 16];
        while ((read_size = read(fd, block, sizeof block)) > 0)
            XXH3_128bits_update(state, block, (size_t)read_size);
        *digest = format_digest(XXH3_128bits_digest(state));
    }
    XXH3_freeState(state);
    close(fd);
    return read_size == 0;
}

/* Batch jobs often share an audio file, so cache the digests of large files. The key includes
 * ctime, which programs cannot set. */
static bool get_cached_digest(const char *path, const struct stat *file_stat, kf_digest *digest)
{
    constexpr int MAX_CACHE_ENTRIES = 1000;
    static GHashTable *cache;
    if (!cache)
        cache = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autofree char *key = g_strdup_printf(
        "%ju %ju %jd %jd %ld", (uintmax_t)file_stat->st_dev, (uintmax_t)file_stat->st_ino,
        (intmax_t)file_stat->st_size, (intmax_t)file_stat->st_ctime, file_stat->st_ctim.tv_nsec);
    const kf_digest *cached = g_hash_table_lookup(cache, key);
    if (cached) {
        *digest = *cached;
        return true;
    }
    if (!compute_file_digest(path, digest))
        return false;
    if (g_hash_table_size(cache) == MAX_CACHE_ENTRIES)
        g_hash_table_remove_all(cache);
    /* A recently changed file could change again within the resolution of ctime. */
    if (file_stat->st_ctime < time(nullptr) - 2)
        g_hash_table_insert(cache, g_steal_pointer(&key), g_memdup2(digest, sizeof *digest));
    return true;
}

bool kf_digest_file(const char *path, kf_digest *digest)
{
    constexpr int MIN_CACHED_FILE_SIZE = 1 << 20;
    struct stat file_stat;
    if (stat(path, &file_stat) != 0 || !S_ISREG(file_stat.st_mode))
        return false;
    return file_stat.st_size < MIN_CACHED_FILE_SIZE ? compute_file_digest(path, digest)
                                                    : get_cached_digest(path, &file_stat, digest);
}
