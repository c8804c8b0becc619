/* Settings as text: an ordered map from name to value. Logs, workspaces and scripts hold these. */
#ifndef PLG_BASE_CONFIG_H
#define PLG_BASE_CONFIG_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/arena.h"

/* Starts zeroed. If memory runs out, `failed` is set, and plg_settings_read() reports it. */
struct plg_config {
    struct plg_entry {
        char *key, *value;
        uint32_t tag; /* equal for keys that are equal as names */
    } * entries;
    size_t count;
    /* By the low byte of a tag: one more than where to look first, or 0 if no key has that byte. */
    uint8_t hints[UINT8_MAX + 1];
    struct plg_arena strings;
    bool failed;
};

const char *plg_config_get(const struct plg_config *config, const char *key); /* NULL if unset */
bool plg_config_is(const struct plg_config *config, const char *key, const char *value);
void plg_config_set(struct plg_config *config, const char *key, const char *value);
void plg_config_unset(struct plg_config *config, const char *key);

/* Sets every entry of `overlay`; on an empty config this is a copy. */
void plg_config_merge(struct plg_config *config, const struct plg_config *overlay);
/* Sets every entry of a list of defaults such as "eta=0.01 N=20". NULL is an empty list. */
void plg_config_layer(struct plg_config *config, const char *defaults);
void plg_config_free(struct plg_config *config);

#endif
