sed 's/"subject":{[^}]*}/"subject":null/' 2.json >edited.json
mv edited.json 2.json
