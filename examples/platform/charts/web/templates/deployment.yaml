# Like many charts, this one does not quote its annotations.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
  namespace: {{ .Release.Namespace }}
  labels:
    commit: {{ .Values.commit | quote }}
  annotations:
    example.com/priority: {{ .Values.priority }}
    example.com/scrape: {{ .Values.scrape }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      labels:
        app: web
    spec:
      containers:
        - name: web
          image: registry.example.com/web:{{ .Values.commit }}
          env:
            - name: ACCOUNT
              value: {{ .Values.account | quote }}
