/* LIBSVM and CSV files as people save them, and files that are broken. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "newton/fixture.h"
#include "problem/reader.h"

struct file {
    const char *text, *options;
};

/* Every file below holds these samples. */
static const double labels[] = {1, -1, -1};
static const double rows[][3] = {{0.5, 0, -2}, {0, 0, 0}, {0, 12.25, 3}};

static void expect_the_samples(const char *path, struct file file)
{
    struct plg_task *task;
    struct plg_error error;
    cr_assert_eq(try_task("logistic", path, file.text, file.options, &task, &error), PLG_OK,
                 "%s\n%s", file.text, error.message);
    const struct plg_data *data = &((const struct plg_problem *)task->model)->data;
    cr_assert(data->n == 3 && data->d == 3 && data->starts[3] == 4, "%s", file.text);
    for (size_t i = 0; i < 3; i++) {
        double row[3] = {0};
        plg_row_add(plg_data_row(data, i), 1, row);
        cr_expect(data->labels[i] == labels[i] && plg_distance(3, row, rows[i]) == 0, "%s",
                  file.text);
    }
    plg_task_release(task);
}

Test(readers, libsvm_variations_give_the_same_samples)
{
    static const char *const texts[] = {
        "+1 1:0.5 3:-2\n-1\n-1 2:12.25 3:3\n",
        "\uFEFF1 1:0.5 3:-2\r\n-1\r\n-1 2:12.25 3:3",
        "1 1:0.5 3:-2\r-1\r-1 2:12.25 3:3\r",
        "1 0:.5 2:-2.\n0\n0 1:1225e-2 2:+3\n",
        "2 3:-2 1:0.5 2:0\n1 1:0.0\n1.0 3:3 2:1.225E1\n",
        "# made, by: hand\n\n  1\t1:0.5   3:-2 # first\n \n-1 \n-1 2:12.25 3:3#last",
        "1 qid:7 1:0.5 3:-2\n-1 QID:7\n-1 qid:8 2:12.25 3:3\n",
    };
    for (size_t k = 0; k < PLG_COUNT_OF(texts); k++)
        expect_the_samples("data.txt", (struct file){texts[k], ""});
    expect_the_samples("a.csv", (struct file){texts[0], "format=libsvm"});
}

Test(readers, csv_variations_give_the_same_samples)
{
    static const struct file files[] = {
        {"0.5,0,-2,1\n0,0,0,0\n0,12.25,3,0\n", ""},
        {"1,0.5,0,-2\n-1,0,0,0\n-1,0,12.25,3", "label=first"},
        {"a,Label,b,c\r\n0.5,2,0,-2\r\n0,1,0,0\r\n0,1,12.25,3\r\n", ""},
        {"a,sick,b,c\n0.5,1,0,-2\n0,0,0,0\n0,0,12.25,3\n", "label=Sick"},
        {"0.5,1,0,-2\n0,0,0,0\n0,0,12.25,3\n", "label=2"},
        {"sep=;\na;b, in kg;c;y\n0,5;0;-2;yes\n0;0;0;No\n0;12,25;3;NO\n", ""},
        {"spam\t0.5\t0\t-2\nham\t0\t0\t0\nham\t0\t12.25\t3\n", ""},
        {"\"a\",\"b\nc\",\"d\",\"e\"\n\"0,5\",\"0\",\"-2\",TRUE\n0,0,0,false\n0,\"12,25\",3,"
         "FALSE\n",
         "label=e"},
        {"Results 2024,,,,\n,,,,\na, b, c, class,\n0.5, 0, -2, b "
         ",\n,,,,\n\n0,0,0,a,\n0,12.25,3,a,\n",
         ""},
        {"# note\n,a,b,c,y\n0,0.5,0,-2,1\n1,0,0,0,0\n2,0,12.25,3,0\n", ""},
        {"a,town,b,c,y,note\n0.5,Ayr,0,-2,1,\n0,Ely,0,0,0,odd\n0,Rye,12.25,3,0,\n",
         "ignore=town,6"},
        {"a,b,c,y,note\n0.5,0,-2,1,\n0,0,0,0,\n0,12.25,3,0,\"late; see\n1;\t2\"\n", "ignore=note"},
        {"ID,a,b,c,y\nx1,0.5,0,-2,1\nx2,0,0,0,0\nx3,0,12.25,3,0\n", ""},
        {"0,1,2,3\n0.5,0,-2,1\n0,0,0,0\n0,12.25,3,0\n", "header=on label=last"},
        {",0,1,2,3\n0,0.5,0,-2,1\n1,0,0,0,0\n2,0,12.25,3,0\n", "label=last"},
        {"\"a\" \"b c\" \"d\" \"y\"\n\"1\" 0.5 0 -2 1\n\"4\" 0 0 0 0\n\"9\" 0 12.25 3 0\n", ""},
        {"Unnamed: 0.1,Unnamed: 0,a,b,c,y\n0,0,0.5,0,-2,1\n1,1,0,0,0,0\n2,2,0,12.25,3,0\n", ""},
        {"a,b,Row.names,c,y\n0.5,0,7,-2,1\n0,0,8,0,0\n0,12.25,9,3,0\n", ""},
        {"Obs,a,b,c,y\n1,0.5,0,-2,1\n2,0,0,0,0\n3,0,12.25,3,0\n", ""},
        {"# a y b c\n# from a 5\" disk\n 0.5\t1  0 -2 \n0 0 0 0\n# 1 1 1 1\n0 0 12.25 3\n", ""},
        {"# a y b c\n0.5,1,0,-2\n0,0,0,0\n# 1,1,1,1\n0,0,12.25,3\n", ""},
        {"#label,a,b,c\n1,0.5,0,-2\n0,0,0,0\n0,0,12.25,3\n", ""},
        {"id,a,b,c,y\n1,0.5,0,-2,1\n# 2,7,7,7,1\n3,0,0,0,0\n4,0,12.25,3,0\n", ""},
        {"n,a,b,c,y\n# 1,0.5,0,-2,1\n# see 2\n## 2,0,0,0,0\nok,0,12.25,3,0\n", "ignore=n"},
        {"n,a,b,c,y\n1;2,0.5,0,-2,1\n3;4,0,0,0,0\n5;\t6,0,12.25,3,0\n", "ignore=n"},
        {"a;b;c;y;n\n0,5;0;-2;1;1,2,3,4\n0;0;0;0;5,6,7,8\n0;12,25;3;0;9,8,7,6\n", "ignore=n"},
    };
    for (size_t k = 0; k < PLG_COUNT_OF(files); k++) {
        const struct file file = {files[k].text, k == 0 ? "label=last" : files[k].options};
        expect_the_samples("data.CSV.gz", file);
        expect_the_samples("data", file);
    }
}

Test(readers, broken_files_are_refused_with_line_and_cause)
{
    static const struct {
        const char *path, *text, *options, *message;
    } cases[] = {
        {"f", "", "", "f: it holds no samples"},
        {"f", "1\n-1\n", "", "no features"},
        {"f", "1 1:1\n1 2:1\n", "", "the same label"},
        {"f", "1 1:1\r\n\r\n2 1:1\r\n3 1:1\r\n", "", "f:4: 3 is a third label after 1 and 2"},
        {"f", "1 1:1\n 2:1\n", "", "f:2: '2:1' at column 2 has no label"},
        {"f", "1,2 1:1\n", "", "f:1: '1,2' at column 1 is not one number"},
        {"f", "1 1:12:1\n", "", "f:1: '1:12:1' at column 3 does not have one number"},
        {"f", "1 1:1 2:\n", "", "f:1: '2:' at column 7"},
        {"f", "1 1:nan\n", "", "f:1: '1:nan'"},
        {"f", "1 1:0,5\n", "", "f:1: '1:0,5'"},
        {"f", "1 1:1e999\n", "", "beyond the limit of 1e50"},
        {"f", "1 2:1 1:1 2:3\n", "", "f:1: index 2 appears twice"},
        {"f", "1 -1:1\n", "", "is not INDEX:VALUE"},
        {"f", "1 99999999999:1\n", "", "index beyond the limit"},
        {"f", "1 1:1\n0 0:1\n", "first_index=1", "f:2: index 0 appears"},
        {"f", "1 5:1\n0 1:1\n", "d=4", "5 features, more than d=4"},
        {"f", "1 1:\x1b[2J\n", "", "'1: [2J'"},
        {"f.csv", "a,y\n1,0\n,1\n", "", "f.csv:3: column 1 (a) has no value"},
        {"f.csv", "a,y\n1,0\nNA,1\n", "", "f.csv:3: column 1 (a) has no value"},
        {"f.csv", "a,label\n1,0\nred,1\n", "", "f.csv:3: 'red' in column 1 (a) is not a plain"},
        {"f.csv", "1,x,0\n2,3,1\n4,5,1\n", "",
         "f.csv:1: 'x' in column 2 is not a plain number; if"},
        {"f.csv", "1,2,0\n3,1\n", "", "f.csv:2: the first row has 3 cells, but this has 2"},
        {"f.csv", "a,label\n1,0\n#DIV/0!,1\n2,1\n", "", "f.csv:3: '#DIV/0!' in column 1"},
        {"f.csv", "a,b,label\n1,x,0\n2,y,1\n", "", "leave it out with ignore=2"},
        {"f.csv", "1,a\n2,b\n3,c\n", "", "f.csv:3: 'c' in column 2 is a third label"},
        {"f.csv", "1,5,0\n0,6,1\n", "", "say label=first or label=last"},
        {"f.csv", "1,5,0\n0,6,1\n", "label=9", "a number from 1 to 3"},
        {"f.csv", "0,1,2,3\n5,6,7,1\n", "", "f.csv:1: 0, 1, ... may be a header"},
        {"f.csv", "# y,a\nkg,m\n1,2\n", "", "f.csv:2: this row or the comment on line 1"},
        {"f.csv", "# y,a,b\n1,2,\n0,3,\n", "", "f.csv:2: column 3 (b) has no value"},
        {"f.csv", "0,1,label\n5,6,a\n", "", "f.csv:1: 0, 1, ... may be a header"},
        {"f.csv", "a,label\n5,6,1\n2,3,0\n", "", "f.csv:1: the header has 2 names, but"},
        {"f.csv", "900;0\n1,200;1\n5;1\n", "", "f.csv:2: the comma in 1,200 may mark"},
        {"f.csv", "900\t0\n1.200\t1\n5\t1\n", "", "f.csv:2: the point in 1.200 may mark"},
        {"f.csv", "a;y\n1.200,5;1\n5;0\n", "", "decimal=point or decimal=comma"},
        {"f.csv", "a;y\n1.20;1\n5;0\n", "decimal=comma", "'1.20' in column 1 (a) is not"},
        {"f.csv", "\"1,234\",0\n5,1\n6,1\n", "", "f.csv:1: the comma in 1,234 may mark"},
        {"f.csv", "1.234;0\n5,5;1\n6;1\n", "", "f.csv:2: 5,5 has a comma, but 1.234 on line 1"},
        {"f.csv", "1,0\n\"2,1\n3,1\n", "", "f.csv:2: a quotation mark is never closed"},
    };
    for (size_t k = 0; k < PLG_COUNT_OF(cases); k++) {
        struct plg_task *task;
        struct plg_error error;
        cr_assert_eq(
            try_task("logistic", cases[k].path, cases[k].text, cases[k].options, &task, &error),
            PLG_INVALID, "%s", cases[k].text);
        cr_expect(strstr(error.message, cases[k].message), "%s", error.message);
    }
}

/* How many samples a file on disk has, or 0 if the reader asks about its header. */
static size_t samples_on_disk(const char *text, const char *options)
{
    char path[] = "/tmp/polgrad-header-XXXXXX";
    const int descriptor = mkstemp(path);
    cr_assert_eq(write(descriptor, text, strlen(text)), (ssize_t)strlen(text));
    close(descriptor);
    struct plg_task *task;
    struct plg_error error;
    const enum plg_status status = try_task("ridge", path, NULL, options, &task, &error);
    unlink(path);
    if (status != PLG_OK) {
        cr_expect(strstr(error.message, ":1: these numbers"), "%s", error.message);
        return 0;
    }
    const size_t n = ((const struct plg_problem *)task->model)->n;
    plg_task_release(task);
    return n;
}

Test(readers, a_first_row_of_numbers_is_questioned_only_if_it_is_unlike_the_rest)
{
    static const char *const doubtful[] = {
        "2019,2020,2021\n1,2,3\n4,5,7\n2,2,1\n",
        "2021;2020\r\n1500;2300\r\n2500;1700\r\n2020;2021\r\n",
        "id,2019,2020\nAyr,1,2\nEly,5,3\nRye,2,2\n",
        "400.5,401,401.5,402,402.5\n400,3,1,4,1\n5,900,2,6,5\n3,5,800,9,7\n",
        "1,2,3\n0.5,2.5,3.1\n1.5,0.2,-1.3\n2.2,4.1,7.7\n",
        "90210,10001\n3,4\n7,1\n5,9\n",
    };
    for (size_t k = 0; k < PLG_COUNT_OF(doubtful); k++) {
        char options[40];
        const char *ignore = doubtful[k][0] == 'i' ? "ignore=1" : "";
        cr_expect_eq(samples_on_disk(doubtful[k], ignore), 0, "%s", doubtful[k]);
        for (const char *const *answer = PLG_WORDS("header=on", "header=off", "reading=0.1");
             *answer; answer++) {
            snprintf(options, sizeof options, "%s %s", *answer, ignore);
            cr_expect_eq(samples_on_disk(doubtful[k], options),
                         strcmp(*answer, "header=on") ? 4 : 3);
        }
    }
    static const char *const plain[] = {
        "1,2,3\n4,5,7\n2,2,1\n3,1,4\n",
        "1901,1975\n1920,1999\n1885,1950\n1930,2011\n",
        "1,2,3,4,5\n2,4,6,8,10\n1,1,2,3,5\n0,3,1,2,2\n",
        "0,5\n0.1,4.9\n0.2,4.8\n0.3,4.5\n",
        "1,3\n1.1,3.2\n1.2,3.4\n1.3,3.6\n",
        "1,2,3\n0.9,1.6,2.2\n0.8,1.3,1.6\n0.7,1.1,1.2\n",
        "4,7\n2.5,9.25\n8.75,1.5\n3.5,6.5\n",
        "1995,2000\n1972,1450\n2004,2900\n1961,980\n",
        "2104,1985\n1600,2400\n2400,1416\n1416,3000\n",
        "8900,1572\n1140,268\n790,552\n630,175\n",
        "2019,3.5\n2020,3.1\n2021,4.2\n2022,3.9\n",
    };
    for (size_t k = 0; k < PLG_COUNT_OF(plain); k++)
        cr_expect_eq(samples_on_disk(plain[k], ""), 4, "%s", plain[k]);
}

Test(readers, scaling_and_the_intercept)
{
    struct plg_task *task;
    struct plg_error error;
    cr_assert_eq(try_task("ridge", "f", "7 1:2 2:-4\n8\n9 1:-8\n", "scale=max intercept=on d=3",
                          &task, &error),
                 PLG_OK);
    const struct plg_data *data = &((const struct plg_problem *)task->model)->data;
    static const double expected[][4] = {{0.25, -1, 0, 1}, {0, 0, 0, 1}, {-1, 0, 0, 1}};
    for (size_t i = 0; i < 3; i++) {
        double row[4] = {0};
        plg_row_add(plg_data_row(data, i), 1, row);
        cr_expect(plg_distance(4, row, expected[i]) == 0 && data->labels[i] == 7 + (double)i);
    }
    plg_task_release(task);
}

Test(readers, numbers_round_as_strtod_does)
{
    struct plg_stream stream = plg_stream_open((struct plg_key){.seed = 1}, 0);
    for (int t = 0; t < 20000; t++) {
        char text[80];
        const int digits = (int)plg_stream_below(&stream, 24);
        const double value =
            plg_stream_normal(&stream) * pow(10, 50 * plg_stream_uniform(&stream) - 25);
        snprintf(text, sizeof text, t % 2 ? "%.*e" : "%.*f", digits, value);
        double read;
        const char *end = plg_decimal_scan(text, &read);
        if (!end || *end || read != strtod(text, NULL))
            cr_assert_fail("%s", text);
    }
}
