#include "shell/support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

void relaunch(size_t threads)
{
    session_launch(&(struct plg_launch){.threads = threads});
}

json_t *theta_after(size_t threads, const char *format, ...)
{
    struct plg_text commands = {0};
    va_list arguments;
    va_start(arguments, format);
    plg_text_add_list(&commands, format, arguments);
    va_end(arguments);
    relaunch(threads);
    json_t *theta = json_object_get(succeed("%s; print theta", commands.data), "value");
    plg_text_free(&commands);
    return json_incref(theta);
}

static char *read_all(FILE *file, size_t *size)
{
    char *bytes = NULL;
    size_t length = 0;
    cr_assert_not_null(file);
    FILE *copy = open_memstream(&bytes, &length);
    for (int byte; (byte = fgetc(file)) != EOF;)
        fputc(byte, copy);
    fclose(copy);
    if (size)
        *size = length;
    return bytes;
}

char *read_file(const char *path, size_t *size)
{
    FILE *file = fopen(path, "rb");
    char *bytes = read_all(file, size);
    fclose(file);
    return bytes;
}

char *output_of(int status, const char *format, ...)
{
    struct plg_text command = {0};
    va_list arguments;
    va_start(arguments, format);
    plg_text_add_list(&command, format, arguments);
    va_end(arguments);
    FILE *pipe = popen(command.data, "r");
    char *output = read_all(pipe, NULL);
    const int ending = pclose(pipe);
    cr_assert(WIFEXITED(ending) && WEXITSTATUS(ending) == status, "%s: %s", command.data, output);
    plg_text_free(&command);
    return output;
}

void write_file(const char *path, const char *bytes, size_t size)
{
    FILE *file = fopen(path, "wb");
    cr_assert(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
}

void expect_same_files(const char *a, const char *b)
{
    size_t a_size, b_size;
    char *first = read_file(a, &a_size), *second = read_file(b, &b_size);
    cr_assert(a_size == b_size && memcmp(first, second, a_size) == 0, "%s and %s differ", a, b);
    free(first);
    free(second);
}
