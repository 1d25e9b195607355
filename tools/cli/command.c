#include "cli/command.h"

#include "base/words.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#define HELP_COLUMN 30
#define LONGEST_NAME 64

static size_t flag_count(const struct ht_command *command)
{
    size_t count = 0;

    while (count < HT_MAX_FLAGS && command->flags[count].name)
        count++;
    return count;
}

#define FLAGS_OF(command) (command)->flags, flag_count(command), sizeof(struct ht_flag)

int ht_flag_option(const struct ht_flag *flag)
{
    return flag->type ? -1 : ht_find_name(flag->name, HT_TABLE(ht_option_table));
}

static struct ht_flag completed(const struct ht_flag *flag)
{
    if (flag->type)
        return *flag;

    const struct ht_option *option = &ht_option_table[ht_flag_option(flag)];
    return (struct ht_flag){flag->name, option->type, option->values, option->help, 0};
}

/* Names are kept with underscores, as options have them, and shown with hyphens. */
static const char *respell(const char *name, char from, char to, char copy[LONGEST_NAME])
{
    snprintf(copy, LONGEST_NAME, "%.*s", (int)strcspn(name, "="), name);
    for (char *at = copy; (at = strchr(at, from));)
        *at = to;
    return copy;
}

/* A command's flags as getopt_long() takes them, each with hyphens and with underscores. */
struct syntax {
    char letters[2 * HT_MAX_FLAGS + 4];
    char names[HT_MAX_FLAGS][LONGEST_NAME];
    struct option options[2 * HT_MAX_FLAGS + 2];
};

/* What getopt_long() returns. */
enum {
    OPERAND = 1,
    FIRST_ROW = 256
};

static int code_of(const struct ht_command *command, size_t row)
{
    return command->flags[row].letter ? command->flags[row].letter : FIRST_ROW + (int)row;
}

static void describe_syntax(const struct ht_command *command, struct syntax *syntax)
{
    char *letter = stpcpy(syntax->letters, command->becomes_program ? "+:h" : "-:h");
    struct option *option = syntax->options;

    *option++ = (struct option){"help", no_argument, NULL, 'h'};
    for (size_t row = 0; row < flag_count(command); row++, option += 2) {
        const struct ht_flag flag = completed(&command->flags[row]);
        const int takes = flag.type == HT_TYPE_SWITCH ? optional_argument : required_argument;

        option[0] = option[1] = (struct option){flag.name, takes, NULL, code_of(command, row)};
        option[1].name = respell(flag.name, '_', '-', syntax->names[row]);
        if (flag.letter)
            letter += sprintf(letter, "%c%s", flag.letter, takes == required_argument ? ":" : "");
    }
}

/* A prefix is no flag, though getopt_long() takes it: a later flag could make it mean another. */
static int find_flag(const struct ht_command *command, int code, const char *word, size_t *row)
{
    char name[LONGEST_NAME];
    char nearest[LONGEST_NAME];

    respell(word + strspn(word, "-"), '-', '_', name);
    for (*row = 0; *row < flag_count(command); ++*row)
        if (code_of(command, *row) == code &&
            (word[1] != '-' || strcmp(name, command->flags[*row].name) == 0))
            return HIERTOPO_SUCCESS;
    return ht_usage_error("unknown flag '%s'; the nearest is --%s", word,
                          respell(ht_nearest_name(name, FLAGS_OF(command)), '_', '-', nearest));
}

static int parse_number(const char *text, bool is_percent, double *number)
{
    const double most = is_percent ? 100 : 1e6;
    char *end;

    *number = strtod(text, &end);
    if (end == text || !(*number >= 0 && *number <= most) ||
        (*end && !(is_percent && strcmp(end, "%") == 0)))
        return ht_usage_error("'%s' is not a number of %s from 0 to %.0f", text,
                              is_percent ? "percent" : "seconds", most);
    return HIERTOPO_SUCCESS;
}

/* `value` may be NULL. An option's is checked with the other options. */
static int take_flag(int code, const char *word, const char *value, struct ht_arguments *arguments)
{
    size_t row;

    HT_TRY(find_flag(arguments->command, code, word, &row));

    const struct ht_flag flag = completed(&arguments->command->flags[row]);
    const int option = ht_flag_option(&arguments->command->flags[row]);
    if (flag.type == HT_TYPE_SWITCH && value && option < 0)
        return ht_usage_error("'%s': this flag takes no value", word);
    if (flag.type == HT_TYPE_SWITCH && !value)
        value = "on";
    if (!value || !*value)
        return ht_usage_error("%s needs a value: %s", word, flag.values ? flag.values : "on|off");

    arguments->values[row] = value;
    if (option >= 0)
        arguments->given[option] = value;
    else if (flag.type == HT_TYPE_CHOICE && ht_find_choice(value, flag.values) < 0)
        return ht_usage_error("%s: '%s' is not one of %s", word, value, flag.values);
    else if (flag.type == HT_TYPE_PERCENT || flag.type == HT_TYPE_SECONDS)
        return parse_number(value, flag.type == HT_TYPE_PERCENT, &arguments->numbers[row]);
    return HIERTOPO_SUCCESS;
}

int ht_arguments_parse(const struct ht_command *command, int count, char *words[],
                       struct ht_arguments *arguments)
{
    struct syntax syntax = {0};
    int code;

    *arguments = (struct ht_arguments){.command = command, .operands = words + 1};
    describe_syntax(command, &syntax);
    optind = 0;
    for (int at = 1; (code = getopt_long(count, words, syntax.letters, syntax.options, NULL)) != -1;
         at = optind) {
        const bool lacks_value = code == ':' || (optind == at + 2 && strspn(optarg, "-") >= 2);

        arguments->help = code == 'h';
        if (arguments->help)
            return HIERTOPO_SUCCESS;
        if (code == OPERAND)
            arguments->operands[arguments->operand_count++] = optarg;
        else
            HT_TRY(take_flag(code == ':' ? optopt : code, words[at], lacks_value ? NULL : optarg,
                             arguments));
    }
    while (optind < count)
        arguments->operands[arguments->operand_count++] = words[optind++];
    if (arguments->operand_count < command->least_operands)
        return ht_usage_error("%s needs %s", command->name, command->operands);
    if (arguments->operand_count > command->most_operands)
        return ht_usage_error("%s does not know what to do with '%s'", command->name,
                              arguments->operands[command->most_operands]);
    return ht_options_resolve(arguments->given, &arguments->options);
}

const char *ht_flag_text(const struct ht_arguments *arguments, const char *name)
{
    int row = ht_find_name(name, FLAGS_OF(arguments->command));

    return row < 0 ? NULL : arguments->values[row];
}

void ht_flag_default(struct ht_arguments *arguments, const char *name, const char *value)
{
    if (!ht_flag_text(arguments, name))
        arguments->values[ht_find_name(name, FLAGS_OF(arguments->command))] = value;
}

int ht_flag_choice(const struct ht_arguments *arguments, const char *name)
{
    int row = ht_find_name(name, FLAGS_OF(arguments->command));

    if (row < 0 || !arguments->values[row])
        return 0;
    return ht_find_choice(arguments->values[row], arguments->command->flags[row].values);
}

int ht_flag_count(const struct ht_arguments *arguments, const char *name, int most, int *count)
{
    const char *text = ht_flag_text(arguments, name);
    char shown[LONGEST_NAME];
    int64_t value = 0;

    *count = 0;
    if (text && !ht_parse_integer(text, 1, most, &value))
        return ht_usage_error("--%s: '%s' is not a whole number from 1 to %d",
                              respell(name, '_', '-', shown), text, most);
    *count = (int)value;
    return HIERTOPO_SUCCESS;
}

/* `initial` is the default, or empty. */
static void print_flag(struct ht_flag flag, const char *initial, FILE *file)
{
    char name[LONGEST_NAME];
    int width = flag.letter ? fprintf(file, "  -%c, ", flag.letter) : fprintf(file, "  ");

    width += fprintf(file, "--%s", respell(flag.name, '_', '-', name));
    if (flag.values)
        width += fprintf(file, " %s", flag.values);
    if (width >= HELP_COLUMN) {
        fputc('\n', file);
        width = 0;
    }
    fprintf(file, "%*s%s%s%s\n", HELP_COLUMN - width, "", flag.help, *initial ? "; default: " : "",
            initial);
}

/* An option's default, unless it is a switch or its help says more of that. */
static const char *default_to_show(int row)
{
    if (row < 0 || !ht_option_table[row].values || strstr(ht_option_table[row].help, "default"))
        return "";
    return ht_option_table[row].initial;
}

static void print_flags(const struct ht_command *command, bool options, FILE *file)
{
    for (size_t i = 0; i < flag_count(command); i++) {
        const int row = ht_flag_option(&command->flags[i]);

        if (options == (row >= 0))
            print_flag(completed(&command->flags[i]), default_to_show(row), file);
    }
}

void ht_command_print_help(const struct ht_command *command, FILE *file)
{
    if (command->becomes_program)
        fprintf(file, "Usage: hiertopo %s [FLAG...] -- %s", command->name, command->operands);
    else
        fprintf(file, "Usage: hiertopo %s %s%s[FLAG...]", command->name, command->operands,
                *command->operands ? " " : "");
    fprintf(file, "\n\n%s\n\nFlags:\n", command->summary);
    print_flags(command, false, file);
    print_flag((struct ht_flag){"help", HT_TYPE_SWITCH, NULL, "print this help", 'h'}, "", file);
    fputs("\nOptions, which the variables HIERTOPO_NAME set too:\n", file);
    print_flags(command, true, file);
    fprintf(file, "\nExamples:\n%s", command->examples);
}
