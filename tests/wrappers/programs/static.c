/* Linked statically; exits with 7. */
int main(void)
{
    return 7;
}
