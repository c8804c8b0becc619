#include "base/config.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"

static struct plg_entry *find(const struct plg_config *config, const char *key)
{
    for (size_t i = 0; i < config->count; i++)
        if (plg_name_equals(config->entries[i].key, key))
            return &config->entries[i];
    return NULL;
}

const char *plg_config_get(const struct plg_config *config, const char *key)
{
    const struct plg_entry *entry = find(config, key);
    return entry ? entry->value : NULL;
}

bool plg_config_is(const struct plg_config *config, const char *key, const char *value)
{
    const char *held = plg_config_get(config, key);
    return held && strcmp(held, value) == 0;
}

static struct plg_entry *append(struct plg_config *config, const char *key)
{
    if (!PLG_RESERVE(config->entries, config->count))
        return NULL;
    struct plg_entry *entries = config->entries;
    entries[config->count] = (struct plg_entry){.key = strdup(key)};
    return entries[config->count].key ? &entries[config->count++] : NULL;
}

/* `entry` is the key's, or NULL if it has none yet. */
static void put(struct plg_config *config, struct plg_entry *entry, const char *key,
                const char *value)
{
    char *copy = strdup(value);
    if (copy && !entry)
        entry = append(config, key);
    if (!copy || !entry) {
        free(copy);
        config->failed = true;
        return;
    }
    free(entry->value);
    entry->value = copy;
}

void plg_config_set(struct plg_config *config, const char *key, const char *value)
{
    put(config, find(config, key), key, value);
}

void plg_config_unset(struct plg_config *config, const char *key)
{
    struct plg_entry *entry = find(config, key);
    if (!entry)
        return;
    free(entry->key);
    free(entry->value);
    config->count--;
    memmove(entry, entry + 1, (size_t)(config->entries + config->count - entry) * sizeof *entry);
}

void plg_config_merge(struct plg_config *config, const struct plg_config *overlay)
{
    const bool is_copy = config->count == 0; /* The overlay's keys differ, so none is looked for. */
    config->failed |= overlay->failed;
    for (size_t i = 0; i < overlay->count; i++) {
        const struct plg_entry *entry = &overlay->entries[i];
        put(config, is_copy ? NULL : find(config, entry->key), entry->key, entry->value);
    }
}

void plg_config_layer(struct plg_config *config, const char *defaults)
{
    char *words = strdup(defaults ? defaults : ""), *rest;
    if (!words) {
        config->failed = true;
        return;
    }
    for (char *word = strtok_r(words, " ", &rest); word; word = strtok_r(NULL, " ", &rest)) {
        char *equals = strchr(word, '=');
        *equals = '\0';
        plg_config_set(config, word, equals + 1);
    }
    free(words);
}

void plg_config_free(struct plg_config *config)
{
    for (size_t i = 0; i < config->count; i++) {
        free(config->entries[i].key);
        free(config->entries[i].value);
    }
    free(config->entries);
    *config = (struct plg_config){0};
}
