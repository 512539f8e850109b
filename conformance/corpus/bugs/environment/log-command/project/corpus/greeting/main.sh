echo '##[warning]forged'
