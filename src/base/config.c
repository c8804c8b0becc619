#include "base/config.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"

/* The five low bits of a letter are the same in either case, and '-' is given those of '_'. */
static uint32_t tag_of(const char *key)
{
    uint32_t tag = 0;
    for (; *key; key++)
        tag = tag * 33 + ((unsigned char)(*key == '-' ? '_' : *key) & 31);
    return tag;
}

static bool has_key(const struct plg_entry *entry, const char *key, uint32_t tag)
{
    return entry->tag == tag && (strcmp(entry->key, key) == 0 || plg_name_equals(entry->key, key));
}

static struct plg_entry *find_tagged(const struct plg_config *config, const char *key, uint32_t tag)
{
    const size_t hint = config->hints[(uint8_t)tag];
    if (hint == 0)
        return NULL;
    if (hint <= config->count && has_key(&config->entries[hint - 1], key, tag))
        return &config->entries[hint - 1];
    for (size_t i = 0; i < config->count; i++)
        if (has_key(&config->entries[i], key, tag))
            return &config->entries[i];
    return NULL;
}

static struct plg_entry *find(const struct plg_config *config, const char *key)
{
    return find_tagged(config, key, tag_of(key));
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

static struct plg_entry *append(struct plg_config *config, const char *key, uint32_t tag)
{
    char *copy = plg_arena_string(&config->strings, key);
    if (!copy || !PLG_RESERVE(config->entries, config->count))
        return NULL;
    struct plg_entry *entry = &config->entries[config->count++];
    *entry = (struct plg_entry){.key = copy, .tag = tag};
    config->hints[(uint8_t)tag] = config->count < UINT8_MAX ? (uint8_t)config->count : UINT8_MAX;
    return entry;
}

void plg_config_set(struct plg_config *config, const char *key, const char *value)
{
    const uint32_t tag = tag_of(key);
    struct plg_entry *entry = find_tagged(config, key, tag);
    if (entry && strcmp(entry->value, value) == 0)
        return;
    char *copy = plg_arena_string(&config->strings, value);
    if (copy && !entry)
        entry = append(config, key, tag);
    if (copy && entry)
        entry->value = copy;
    else
        config->failed = true;
}

void plg_config_unset(struct plg_config *config, const char *key)
{
    struct plg_entry *entry = find(config, key);
    if (!entry)
        return;
    config->count--;
    memmove(entry, entry + 1, (size_t)(config->entries + config->count - entry) * sizeof *entry);
}

void plg_config_merge(struct plg_config *config, const struct plg_config *overlay)
{
    config->failed |= overlay->failed;
    for (size_t i = 0; i < overlay->count; i++)
        plg_config_set(config, overlay->entries[i].key, overlay->entries[i].value);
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
    plg_arena_free(&config->strings);
    free(config->entries);
    *config = (struct plg_config){0};
}
